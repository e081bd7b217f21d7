#include "rules/package.h"

#include <unordered_set>

namespace rules {
namespace {

void add_with_dependencies(const Package* package, std::unordered_set<const Package*>& seen,
                           PackageList& order) {
  if (!seen.insert(package).second) return;
  for (const Edge& edge : package->dependencies) add_with_dependencies(edge.package, seen, order);
  order.push_back(package);
}

}  // namespace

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
