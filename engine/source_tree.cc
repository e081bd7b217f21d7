#include "engine/source_tree.h"

#include <algorithm>

#include "base/glob.h"
#include "base/path.h"

namespace engine {
namespace {

using base::FileType;
using sandbox::Node;

// No link can spell this name, so none that leaves the tree comes back into it.
constexpr std::string_view mount_point{"\0", 1};

std::vector<sandbox::Mount> alone(sandbox::Mount mount) {
  mount.path = mount_point;
  return {std::move(mount)};
}

bool names_dot_name(std::string_view pattern, std::string_view name) {
  for (std::string_view part = base::pop_name(pattern); !part.empty(); part = base::pop_name(pattern)) {
    if (part.starts_with('.') && base::name_matches(part, name)) return true;
  }
  return false;
}

}  // namespace

SourceTree::SourceTree(sandbox::Mount mount, Reads& reads)
    : reads_(reads), view_(reads.snapshot(), alone(std::move(mount))) {}

const Node& SourceTree::resolve(std::string_view path) {
  std::vector<const Node*> seen;
  const sandbox::Walk walk = view_.walk(base::join(mount_point, path), true, seen);
  for (const Node* node : seen) sandbox::View::add_sightings(*node, reads_.sightings());
  // No step cares whether a hidden path exists, but a manifest that names one is refused only if it does.
  if (walk.node->visibility == sandbox::Visibility::Hidden && walk.node->in(sandbox::Mount::Kind::Local))
    reads_.sightings().push_back(&reads_.snapshot().look(walk.node->source));
  const bool dead_end = walk.error != 0 && walk.node->type != FileType::Absent;
  static const Node nothing{.role = Node::Role::Mounted};
  return dead_end ? nothing : *walk.node;
}

SourceTree::Found SourceTree::find(std::string_view path) {
  const Node& node = resolve(path);
  if (node.role != Node::Role::Mounted) return {.escapes = true};
  return {node.type, std::string(base::below(mount_point, node.path).value_or(path)), node.visibility};
}

void SourceTree::collect(const Node& folder, const std::string& path, std::string_view pattern,
                         std::vector<base::FolderEntry>& matches) {
  for (const base::FolderEntry& entry : view_.list(folder, reads_.sightings()).entries) {
    if (entry.name.starts_with('.') && !names_dot_name(pattern, entry.name)) continue;
    std::string inner = base::join(path, entry.name);
    const bool leads_on = entry.type != FileType::File && base::may_match_below(pattern, inner);
    const bool matching = entry.type != FileType::Folder && base::path_matches(pattern, inner);
    if (!leads_on && !matching) continue;
    const Node* target = entry.type == FileType::File ? nullptr : &resolve(inner);
    if (target == nullptr || target->type != FileType::Folder || target->role != Node::Role::Mounted) {
      if (matching) matches.push_back({std::move(inner), entry.type});
    } else if (leads_on && (entry.type == FileType::Folder || !base::contains(pattern, "**"))) {
      collect(*target, inner, pattern, matches);  // `**` follows no link, or it could go round for ever
    }
  }
}

std::vector<base::FolderEntry> SourceTree::glob(std::string_view pattern) {
  std::vector<base::FolderEntry> matches;
  if (!base::has_wildcard(pattern)) {
    if (find(pattern).type == FileType::File) matches.push_back({std::string(pattern), FileType::File});
    return matches;
  }
  const std::string start(base::parent(pattern.substr(0, pattern.find_first_of("*?") + 1)));
  const Node& folder = resolve(start);
  if (folder.type == FileType::Folder && folder.role == Node::Role::Mounted)
    collect(folder, start, pattern, matches);
  std::ranges::sort(matches, {}, &base::FolderEntry::name);
  return matches;
}

}  // namespace engine
