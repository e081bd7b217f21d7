#include "rules/packages.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/path.h"
#include "rules/manifest/parse.h"

namespace rules {
namespace {

void add_with_dependencies(const Package* package, std::unordered_set<const Package*>& seen,
                           PackageList& order) {
  if (!seen.insert(package).second) return;
  for (const Edge& edge : package->dependencies) add_with_dependencies(edge.package, seen, order);
  order.push_back(package);
}

}  // namespace

Packages::Packages(const std::string& root, engine::Reads& reads) : root_folder_(root), reads_(reads) {
  Package& package = read(root, reads.text(base::join(root, manifest_name)).value_or(""));
  by_name_.emplace(package.name(), &package);
  package.dependencies = load(package, package.manifest.dependencies);
  // A dev-dependency may depend on the root: its tests are not part of it.
  for (const Dependency& dependency : package.manifest.dev_dependencies) {
    package.dev_dependencies.push_back({&load(package, dependency), &dependency});
  }
}

Package& Packages::read(const std::string& folder, const std::string& text) {
  std::string shown = folder == root_folder_ ? "" : base::relative_to(root_folder_, folder);
  Manifest manifest = parse_manifest(text, base::join(shown, manifest_name));
  return all_.emplace_back(std::move(manifest), folder, std::move(shown));
}

std::vector<Edge> Packages::load(const Package& from, const std::vector<Dependency>& dependencies) {
  loading_.push_back(&from);
  std::vector<Edge> edges;
  edges.reserve(dependencies.size());
  for (const Dependency& dependency : dependencies) edges.push_back({&load(from, dependency), &dependency});
  loading_.pop_back();
  return edges;
}

const Package& Packages::load(const Package& from, const Dependency& dependency) {
  constexpr size_t deepest = 1000;
  const std::string& name = dependency.name.value;
  const Text& path = dependency.path;
  const std::string named = path.value.starts_with('/') ? path.value : base::join(from.folder, path.value);
  const std::string folder = reads_.real_path(named).value_or(named);

  if (const auto found = by_name_.find(name); found != by_name_.end() && found->second->folder == folder) {
    const auto start = std::ranges::find(loading_, found->second);
    if (start == loading_.end()) return *found->second;
    std::string cycle;
    for (auto at = start; at != loading_.end(); ++at) cycle += (*at)->name() + " -> ";
    throw base::Error("PKG0010", "dependencies form a cycle: " + cycle + name,
                      "remove one of them, or move what both need into a third package",
                      dependency.name.span);
  }
  if (loading_.size() >= deepest) {
    throw base::Error("PKG0010", fmt::format("dependencies go more than {} deep", deepest), "flatten them",
                      dependency.name.span);
  }
  const std::optional<std::string> text = reads_.text(base::join(folder, manifest_name));
  if (!text) {
    throw base::Error(
        "PKG0004", fmt::format("'{}' holds no {}", path.value, manifest_name),
        "name the package's folder, from this manifest's; plain sources go under [native.vendor]", path.span);
  }
  Package& package = read(folder, *text);
  if (package.name() != name) {
    throw base::Error(
        "PKG0004",
        fmt::format("the package in '{}' is called '{}', not '{}'", path.value, package.name(), name),
        fmt::format("name the dependency `{}`", package.name()), dependency.name.span);
  }
  if (const auto [other, added] = by_name_.emplace(name, &package); !added) {
    throw base::Error("PKG0005",
                      fmt::format("there are two packages called '{}': in '{}' and in '{}'", name,
                                  other->second->is_root() ? "." : other->second->shown, package.shown),
                      "make every manifest name the same folder, or rename one package", path.span);
  }
  package.dependencies = load(package, package.manifest.dependencies);
  return package;
}

PackageList visible_through(const std::vector<Edge>& edges) {
  PackageList visible;
  std::unordered_set<const Package*> seen;
  const auto add = [&](const Edge& edge) {
    if (seen.insert(edge.package).second) visible.push_back(edge.package);
  };
  for (const Edge& edge : edges) add(edge);
  for (size_t next = 0; next < visible.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const Edge& edge : visible[next]->dependencies) {
      if (edge.declared->is_public) add(edge);
    }
  }
  return visible;
}

PackageList with_dependencies(const PackageList& packages) {
  PackageList order;
  std::unordered_set<const Package*> seen;
  for (const Package* package : packages) add_with_dependencies(package, seen, order);
  return order;
}

}  // namespace rules
