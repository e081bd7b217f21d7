// One package of a build, with the packages that it names.
#pragma once

#include <string>
#include <vector>

#include "base/path.h"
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
  engine::TreeSource source;          // a LocalTree or a ProducedTree
  std::string folder;                 // absolute; of a local package, with no link in it
  std::string shown;                  // the same from the top, as the user would name it; empty for the top
  bool is_member = false;             // a package that is built on its own is the one member of its workspace
  const Source* named = nullptr;      // where a manifest says that it is; null for a member
  const Source* declared = nullptr;   // the same without the top's [override]
  const Package* named_by = nullptr;  // whose manifest has `named`
  std::string fetched_from;           // see Sources::Identity::tree

  std::vector<std::string> features;  // those that are on, in the order of its manifest
  // Without the optional ones that are off.
  std::vector<Edge> dependencies;
  std::vector<Edge> dev_dependencies;  // only of a member
  std::vector<Edge> build_dependencies;

  const std::string& name() const { return manifest.name.value; }
  bool is_top() const { return shown.empty(); }
  bool is_fetched() const { return std::holds_alternative<engine::ProducedTree>(source); }
  std::string manifest_path() const { return base::join(shown, manifest_name); }
};

using PackageList = std::vector<const Package*>;

// Null if none has that name.
inline const Package* find_among(const std::vector<Edge>& edges, std::string_view name) {
  for (const Edge& edge : edges) {
    if (edge.package->name() == name) return edge.package;
  }
  return nullptr;
}

// Among its [dependencies] and [build-dependencies].
inline const Package* direct_dependency(const Package& package, std::string_view name) {
  const Package* found = find_among(package.dependencies, name);
  return found != nullptr ? found : find_among(package.build_dependencies, name);
}

}  // namespace project
