// The packages of a build, or its actions, as text, DOT or JSON.
#pragma once

#include <string>
#include <vector>

#include "engine/graph.h"
#include "project/packages.h"

namespace audit {

struct Diagram {
  struct Edge {
    size_t to = 0;
    std::string kind;  // empty, "public", "dev", "build" or "starts"
  };
  struct Node {
    std::string kind;
    std::string label;
    std::string detail;
    std::vector<Edge> needs;
  };

  std::vector<Node> nodes;
  std::vector<size_t> tops;
};

Diagram diagram_of(const project::Packages& packages);
// The goals, and all that they need.
Diagram diagram_of(const engine::Graph& graph, const std::vector<engine::ActionId>& goals);

// A tree in which what has been drawn already is marked (*), and not drawn again.
std::string write_tree(const Diagram& diagram);
std::string write_dot(const Diagram& diagram);
std::string write_json(const Diagram& diagram);

}  // namespace audit
