// What a build.ninja says: files, and the edges that make them. Paths are as the file spells them, without
// `.` and `DIR/..`.
#pragma once

#include <cstdint>
#include <deque>

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/diagnostic.h"
#include "base/text.h"
#include "ninja/template.h"

namespace ninja {

struct Rule {
  std::string name;
  base::TextMap<Template> variables;
};

struct Pool {
  std::string name;
  uint32_t depth = 0;  // zero for no limit
};

// The variables and rules of a file with those that it includes, or the variables of one edge.
struct Scope {
  const Scope* parent = nullptr;
  base::TextMap<std::string> variables;
  base::TextMap<Rule> rules;

  // These ask the parents too. A variable that is not set is empty.
  std::string_view variable(std::string_view name) const;
  const Rule* rule(std::string_view name) const;
};

struct Edge;

struct Node {
  std::string path;
  Edge* producer = nullptr;  // null for a source
  bool is_input = false;
  std::vector<const Edge*> dyndep_of;  // the edges that name it as their dyndep file
};

using Nodes = std::vector<Node*>;

struct Edge {
  const Rule* rule = nullptr;
  const Scope* scope = nullptr;  // its own if it sets a variable, and otherwise its file's
  const Pool* pool = nullptr;
  base::Span span;

  Nodes outputs;  // `$out`
  Nodes implicit_outputs;
  Nodes inputs;  // `$in`
  Nodes implicit_inputs;
  Nodes order_only_inputs;
  Nodes validations;  // to be built along with it, in any order

  const Node* dyndep = nullptr;  // the input that adds to its implicit inputs and outputs

  Nodes all_inputs() const;
  bool is_phony() const { return rule->name == "phony" && rule->variables.empty(); }
};

// Throws BLD0014 about `span` if the node has a producer.
void set_producer(Node& node, Edge& edge, const base::Span& span);

// Its parts point at each other, so it moves and is never copied.
class Graph {
 public:
  explicit Graph(const Limits& limits = {});
  Graph(Graph&&) = default;  // NOLINT(performance-noexcept-move-constructor): moving a deque allocates
  Graph& operator=(Graph&&) = default;
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  // Both take any spelling of a path that is not empty.
  Node* find(std::string_view path) const;
  Node& add(std::string_view path);

  // What a build without names is for: the `default` statements, or else all that nothing uses.
  Nodes default_goals() const;

  // The value of `command`, `rspfile` or any other variable for this edge. Throws BLD0014.
  std::string variable(const Edge& edge, std::string_view name) const;
  static std::string variable(const Edge& edge, std::string_view name, Budget& budget);

  Limits limits;
  std::deque<Scope> scopes;  // the first file's comes first
  base::TextMap<Pool> pools;
  std::deque<Edge> edges;
  Nodes defaults;

 private:
  std::deque<Node> nodes_;
  std::unordered_map<std::string_view, Node*> by_path_;
};

}  // namespace ninja
