// One package of a build, its edges to its dependencies, and which packages it sees through those edges.
#pragma once

#include <string>
#include <vector>

#include "engine/action.h"
#include "project/manifest/model.h"

namespace project {

struct Package;

struct Edge {
  const Package* package = nullptr;
  const Dependency* declared = nullptr;
};

struct Package {
  Manifest manifest;
  engine::TreeSource source;  // a LocalTree or a ProducedTree
  std::string folder;         // absolute; of a local package, with no link in it
  std::string shown;  // the same from the root's folder, as the user would name it; empty for the root
  const Source* named = nullptr;     // where a manifest says that it is; null for the root
  const Source* declared = nullptr;  // the same without the root's [override]
  std::vector<Edge> dependencies;
  std::vector<Edge> dev_dependencies;  // only the root's are loaded

  const std::string& name() const { return manifest.name.value; }
  bool is_root() const { return shown.empty(); }
  bool is_fetched() const { return std::holds_alternative<engine::ProducedTree>(source); }
};

using PackageList = std::vector<const Package*>;

// Those whose headers and public defines reach a package with these dependencies, the nearest first.
PackageList visible_through(const std::vector<Edge>& edges);
}  // namespace project
