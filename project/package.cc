#include "project/package.h"

#include <unordered_set>

namespace project {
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

}  // namespace project
