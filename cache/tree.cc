#include "cache/tree.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/bytes.h"
#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/stamp.h"

namespace cache {
namespace {

using base::FileType;

auto first_from(const std::vector<TreeEntry>& entries, std::string_view path) {
  return std::ranges::lower_bound(entries, path, std::less<>(), &TreeEntry::path);
}

constexpr std::array<timespec, 2> fixed_times{{{tree_file_time, 0}, {tree_file_time, 0}}};

void scan_file(const std::string& path, bool freeze, TreeEntry& entry) {
  base::Fd fd = base::try_open(path, O_RDONLY | O_NOFOLLOW);
  if (!fd && freeze) chmod(path.c_str(), base::stamp_of(path.c_str()).executable ? 0555 : 0444);
  if (!fd) fd = base::open_file(path, O_RDONLY | O_NOFOLLOW);
  const base::Stamp stamp = base::stamp_of_fd(fd.get());
  entry.executable = stamp.executable;
  entry.size = stamp.size;
  entry.digest = base::Digest::of_file(fd.get(), path);
  if (!freeze) return;
  if (fchmod(fd.get(), stamp.executable ? 0555 : 0444) != 0 || futimens(fd.get(), fixed_times.data()) != 0) {
    base::throw_system_error("write", path);
  }
}

}  // namespace

Tree::Tree(std::vector<TreeEntry> entries) : entries_(std::move(entries)) {
  std::set<std::string, std::less<>> implied;
  for (const TreeEntry& entry : entries_) {
    std::string_view folder = base::parent(entry.path);
    for (; !folder.empty() && !implied.contains(folder); folder = base::parent(folder))
      implied.emplace(folder);
  }
  for (const TreeEntry& entry : entries_) implied.erase(entry.path);
  for (const std::string& folder : implied) entries_.push_back({.path = folder, .type = FileType::Folder});
  std::ranges::sort(entries_, {}, &TreeEntry::path);
  digest_ = base::Digest::of(encode());
}

std::string Tree::encode() const {
  base::Writer writer;
  writer.text("tenon tree 1").number(entries_.size());
  for (const TreeEntry& entry : entries_) {
    writer.text(entry.path).choice(entry.type);
    if (entry.type == FileType::File) writer.flag(entry.executable).number(entry.size).digest(entry.digest);
    if (entry.type == FileType::Link) writer.text(entry.target);
  }
  return writer.bytes();
}

Tree Tree::decode(std::string_view bytes) {
  base::Reader reader(bytes);
  if (reader.text() != "tenon tree 1") throw base::Malformed();
  Tree tree;
  tree.entries_.resize(reader.count());
  for (TreeEntry& entry : tree.entries_) {
    entry.path = reader.text();
    entry.type = reader.choice(FileType::Link);
    if (entry.type == FileType::Link) entry.target = reader.text();
    if (entry.type != FileType::File) continue;
    entry.executable = reader.flag();
    entry.size = reader.number();
    entry.digest = reader.digest();
  }
  tree.digest_ = base::Digest::of(bytes);
  return tree;
}

const TreeEntry* Tree::find(std::string_view path) const {
  const auto found = first_from(entries_, path);
  return found != entries_.end() && found->path == path ? &*found : nullptr;
}

std::vector<base::FolderEntry> Tree::list(std::string_view folder) const {
  const std::string prefix = folder.empty() ? "" : std::string(folder) + "/";
  std::vector<base::FolderEntry> children;
  for (auto at = first_from(entries_, prefix); at != entries_.end() && at->path.starts_with(prefix);) {
    const size_t slash = at->path.find('/', prefix.size());
    if (slash == std::string::npos) {
      children.push_back({at->path.substr(prefix.size()), at->type});
      ++at;
    } else {
      at = first_from(entries_, at->path.substr(0, slash) + static_cast<char>('/' + 1));
    }
  }
  return children;
}

bool Tree::escapes(const TreeEntry& link) const {
  constexpr int most_links = 40;
  std::string place;
  std::string way = link.path;
  std::string_view rest = way;
  int links = 0;
  for (std::string_view name = base::pop_name(rest); !name.empty(); name = base::pop_name(rest)) {
    if (name == ".") continue;
    if (name == "..") {
      if (place.empty()) return true;
      place.resize(base::parent(place).size());
      continue;
    }
    std::string next = base::join(place, name);
    const TreeEntry* entry = find(next);
    if (entry == nullptr || entry->type != FileType::Link) {
      place = std::move(next);
      continue;
    }
    if (entry->target.starts_with('/')) return true;
    if (++links > most_links) return false;  // a loop leads nowhere
    way = entry->target + std::string(rest);
    rest = way;
  }
  return false;
}

const TreeEntry* Tree::escaping_link() const {
  const auto found = std::ranges::find_if(
      entries_, [&](const TreeEntry& entry) { return entry.type == FileType::Link && escapes(entry); });
  return found == entries_.end() ? nullptr : &*found;
}

Tree scan_tree(const std::string& folder, bool freeze) {
  std::vector<TreeEntry> entries;
  if (freeze) chmod(folder.c_str(), 0755);
  base::walk_folder(folder, [&](const std::string& inner, FileType type) {
    TreeEntry& entry = entries.emplace_back(TreeEntry{.path = inner, .type = type});
    const std::string path = base::join(folder, inner);
    if (type == FileType::File) scan_file(path, freeze, entry);
    if (type == FileType::Link) entry.target = base::read_link(path).value_or("");
    if (type == FileType::Folder && freeze) {
      chmod(path.c_str(), 0555);
      utimensat(AT_FDCWD, path.c_str(), fixed_times.data(), 0);
    }
  });
  if (freeze) utimensat(AT_FDCWD, folder.c_str(), fixed_times.data(), 0);
  return Tree(std::move(entries));
}

}  // namespace cache
