#include "engine/unreachable.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <set>

namespace engine {
namespace {

using base::FileType;
using sandbox::Node;

std::optional<base::Diagnostic> check_link(const Action& action, sandbox::View& view, const Node& link) {
  std::vector<const Node*> seen;
  const Node& end = *view.walk(link.path, true, seen).node;
  const bool is_hidden = end.visibility == sandbox::Visibility::Hidden;
  const bool is_outside =
      end.role == Node::Role::Writable ||
      (end.type == FileType::Absent && (end.role != Node::Role::Mounted || end.is_outside_work_folder()));
  if (!is_hidden && !is_outside) return std::nullopt;
  return base::Diagnostic{
      "BLD0013",
      fmt::format("the {} step for '{}' looked at '{}', a link to '{}', which it cannot see", action.kind,
                  action.label, link.path, link.target),
      is_outside
          ? "replace the link with the file, or name the folder that it leads to under [native.vendor] "
            "or among the package's `include` folders; if the step does not need it, add it to `exclude` "
            "under [package]"
          : "add what it leads to to `include` under [package]"};
}

}  // namespace

std::optional<base::Diagnostic> find_unreachable(const Action& action, sandbox::View& view,
                                                 const sandbox::Observation& observation) {
  if (!action.policy.searches || observation.assumed) return std::nullopt;
  std::set<const Node*> searched;
  for (const Node* node : observation.looked_at) {
    if (node->is_outside_work_folder()) continue;
    if (node->type == FileType::Link) {
      if (std::optional<base::Diagnostic> fault = check_link(action, view, *node)) return fault;
    }
    const Node& folder = *node->parent;
    if (node->type == FileType::Absent && folder.in(sandbox::Mount::Kind::Local) &&
        searched.insert(&folder).second && access(folder.source.c_str(), X_OK) != 0 && errno == EACCES) {
      return base::Diagnostic{"BLD0013",
                              fmt::format("the {} step for '{}' looked in '{}', which you may not read",
                                          action.kind, action.label, folder.path),
                              "change its permissions, or leave it out with `exclude` under [package]"};
    }
  }
  return std::nullopt;
}

}  // namespace engine
