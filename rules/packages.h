// The packages of a build: the root and all that it depends on, one of each name and without a cycle.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "engine/reads.h"
#include "rules/manifest/model.h"

namespace rules {

struct Package;

struct Edge {
  const Package* package = nullptr;
  const Dependency* declared = nullptr;
};

struct Package {
  Manifest manifest;
  std::string folder;  // absolute, with no link in it
  std::string shown;   // the same from the root's folder, as the user would name it; empty for the root
  std::vector<Edge> dependencies;
  std::vector<Edge> dev_dependencies;  // only the root's are loaded

  const std::string& name() const { return manifest.name.value; }
  bool is_root() const { return shown.empty(); }
};

using PackageList = std::vector<const Package*>;

class Packages {
 public:
  Packages(const std::string& root, engine::Reads& reads);

  const Package& root() const { return all_.front(); }
  const std::deque<Package>& all() const { return all_; }

 private:
  Package& read(const std::string& folder, const std::string& text);
  std::vector<Edge> load(const Package& from, const std::vector<Dependency>& dependencies);
  const Package& load(const Package& from, const Dependency& dependency);

  std::string root_folder_;
  engine::Reads& reads_;
  std::deque<Package> all_;
  base::TextMap<const Package*> by_name_;
  PackageList loading_;
};

// Those whose headers and public defines reach a package with these dependencies, the nearest first.
PackageList visible_through(const std::vector<Edge>& edges);
// These and all that they depend on, each after its dependencies.
PackageList with_dependencies(const PackageList& packages);

}  // namespace rules
