#include "engine/source_tree.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <set>

#include "base/diagnostic.h"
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
  for (const Node* node : seen) sandbox::View::add_file_states(*node, reads_.shapes());
  // No step cares whether a hidden path exists, but a manifest that names one is refused only if it does.
  if (walk.node->visibility == sandbox::Visibility::Hidden && walk.node->in(sandbox::Mount::Kind::Local))
    reads_.shapes().push_back(&reads_.snapshot().look(walk.node->source));
  const bool dead_end = walk.error != 0 && walk.node->type != FileType::Absent;
  static const Node nothing{.role = Node::Role::Mounted};
  return dead_end ? nothing : *walk.node;
}

SourceTree::Found SourceTree::find(std::string_view path) {
  const Node& node = resolve(path);
  if (node.role != Node::Role::Mounted) return {.escapes = true};
  return {node.type, std::string(base::below(mount_point, node.path).value_or(path)), node.visibility};
}

const std::vector<base::FolderEntry>& SourceTree::list(std::string_view folder) {
  const auto [listing, added] = listings_.try_emplace(std::string(folder));
  if (!added) return listing->second;
  if (const Node& node = resolve(folder); node.type == FileType::Folder && node.role == Node::Role::Mounted)
    listing->second = view_.list(node, reads_.shapes()).entries;
  return listing->second;
}

// One pattern's way through the tree. Links to folders wait until all else is searched, so a file that has
// several names is found by the one with the fewest links.
class SourceTree::Search {
 public:
  Search(SourceTree& tree, std::string_view pattern, const Unwanted& unwanted, Names names)
      : tree_(tree),
        pattern_(pattern),
        unwanted_(unwanted),
        is_deep_(base::contains(pattern, "**")),
        takes_once_(is_deep_ && names == Names::One) {}

  void start_at(const Node& start, const std::string& path) {
    collect(start, path);
    if (links_.empty()) return;
    for (const base::FolderEntry& match : matches) take(match.name);
    for (follows_link_ = true; !links_.empty(); links_.pop_front())
      collect(*links_.front().first, links_.front().second);
  }

  std::vector<base::FolderEntry> matches;
  std::vector<std::string> unsearched;

 private:
  void collect(const Node& folder, const std::string& path) {
    if (follows_link_ && takes_once_ && !entered_.emplace(&folder, progress_at(path)).second) return;
    const sandbox::Listing listing = tree_.view_.list(folder, tree_.reads_.shapes());
    if (folder.in(sandbox::Mount::Kind::Local) && access(folder.source.c_str(), R_OK | X_OK) != 0 &&
        errno == EACCES) {
      unsearched.push_back(path);
      return;
    }
    const bool is_linked = base::below(mount_point, folder.path) != path;
    for (const base::FolderEntry& entry : listing.entries) {
      if (entry.name.starts_with('.') && !names_dot_name(pattern_, entry.name)) continue;
      std::string inner = base::join(path, entry.name);
      const bool leads_on = entry.type != FileType::File && base::may_match_below(pattern_, inner);
      const bool matching = entry.type != FileType::Folder && base::path_matches(pattern_, inner);
      if (!leads_on && !matching) continue;
      const Node* target = entry.type == FileType::File ? nullptr : &tree_.resolve(inner);
      if (target != nullptr && target->type == FileType::Folder && target->role == Node::Role::Mounted) {
        if (leads_on && entry.type == FileType::Folder) collect(*target, inner);
        if (leads_on && entry.type == FileType::Link && !(is_deep_ && loops(*target, folder, path)))
          follow(*target, inner);
      } else if (leads_on && is_folder_out_of_reach(*target, base::join(folder.source, entry.name))) {
        unsearched.push_back(std::move(inner));
      } else if (matching && (!follows_link_ || !takes_once_ || take(inner))) {
        matches.push_back({std::move(inner), is_linked ? FileType::Link : entry.type});
      }
    }
  }

  // Whether a link in `folder` leads above itself, or to a folder on the way by which `path` came there.
  bool loops(const Node& target, const Node& folder, std::string_view path) {
    for (; !takes_once_ && !path.empty(); path = base::parent(path)) {
      if (&tree_.resolve(path) == &target) return true;
    }
    return base::below(target.path, folder.path).has_value();
  }

  // Folders that all link to each other have more names than can be listed.
  void follow(const Node& target, const std::string& link) {
    constexpr size_t most_links = 100'000;
    if (++followed_ > most_links) {
      throw base::Error("PKG0002",
                        "'" + std::string(pattern_) + "' leads through more than 100,000 links to folders",
                        "name the folders that are meant");
    }
    links_.emplace_back(&target, link);
  }

  // False if the file has been found by another name.
  bool take(const std::string& path) {
    return (unwanted_ && unwanted_(path)) || taken_.insert(tree_.find(path).path).second;
  }

  bool is_folder_out_of_reach(const Node& target, const std::string& link) const {
    const bool is_lost =
        target.role != Node::Role::Mounted || target.visibility == sandbox::Visibility::Hidden;
    return is_lost && tree_.view_.mounts().front().kind == sandbox::Mount::Kind::Local &&
           tree_.reads_.stamp(link).type == FileType::Folder;
  }

  // Which of the pattern's beginnings match. Two ways to a folder that agree in this find the same files.
  std::vector<bool> progress_at(const std::string& path) const {
    std::vector<bool> progress;
    for (std::string_view start = pattern_; !start.empty(); start = base::parent(start))
      progress.push_back(base::path_matches(start, path));
    return progress;
  }

  SourceTree& tree_;
  std::string_view pattern_;
  const Unwanted& unwanted_;
  bool is_deep_;
  bool takes_once_;
  size_t followed_ = 0;
  bool follows_link_ = false;
  std::deque<std::pair<const Node*, std::string>> links_;
  std::set<std::pair<const Node*, std::vector<bool>>> entered_;
  std::set<std::string> taken_;  // with links resolved
};

std::vector<base::FolderEntry> SourceTree::glob(std::string_view pattern,
                                                std::vector<std::string>* unsearched,
                                                const Unwanted& unwanted, Names names) {
  if (!base::has_wildcard(pattern)) {
    const Found found = find(pattern);
    if (found.type != FileType::File) return {};
    return {{std::string(pattern), found.path == pattern ? FileType::File : FileType::Link}};
  }
  const std::string start(base::parent(pattern.substr(0, pattern.find_first_of("*?") + 1)));
  const Node& folder = resolve(start);
  if (folder.type != FileType::Folder || folder.role != Node::Role::Mounted) return {};
  Search search(*this, pattern, unwanted, names);
  search.start_at(folder, start);
  if (unsearched != nullptr) base::append(*unsearched, search.unsearched);
  std::ranges::sort(search.matches, {}, &base::FolderEntry::name);
  return std::move(search.matches);
}

}  // namespace engine
