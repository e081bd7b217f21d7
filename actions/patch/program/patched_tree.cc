#include "actions/patch/program/patched_tree.h"

#include <fcntl.h>
#include <unistd.h>

#include "actions/patch/program/hunks.h"
#include "base/diagnostic.h"
#include "base/path.h"
#include "base/stamp.h"
#include "base/text.h"
#include "cache/tree.h"

namespace actions {
namespace {

using base::FileType;
using Change = FileDiff::Change;

constexpr const char* names_help =
    "names in a patch start at the top of the tree, after one component such as a/ and b/";
constexpr const char* applied_help = "if this version has the change, take it out of `patches`";

bool stays_inside(const std::string& name) {
  return base::RelativePath::parse(name) && !base::contains("/" + name + "/", "/../");
}

std::string checked(const std::string& name) {
  if (!stays_inside(name)) refuse_patch("names '" + name + "', which is outside the tree", names_help);
  return base::RelativePath::parse(name)->str();
}

std::string_view first_name(std::string_view path) { return base::pop_name(path); }

// A name of one component has none to spare.
std::string path_of(const std::string& name, bool drop_first) {
  const size_t slash = name.find('/');
  return checked(drop_first && slash != std::string::npos ? "." + name.substr(slash) : name);
}

}  // namespace

PatchedTree::PatchedTree(const std::string& original, std::string folder) : folder_(std::move(folder)) {
  copy_folder(original, "");
}

void PatchedTree::copy_folder(const std::string& original, const std::string& inner) {
  base::make_folders(base::join(folder_, inner));
  const auto entries = base::list_folder(base::join(original, inner));
  if (!entries) base::throw_system_error("list", base::join(original, inner));
  for (const base::FolderEntry& entry : *entries) {
    const std::string path = base::join(inner, entry.name);
    const std::string from = base::join(original, path);
    if (entry.type == FileType::Folder) {
      copy_folder(original, path);
    } else if (entry.type == FileType::Link) {
      write(path, {base::read_link(from).value_or(""), FileMode::Link});
    } else if (entry.type == FileType::File) {
      const base::Fd file = base::open_file(from, O_RDONLY);
      const unsigned mode = base::stamp_of_fd(file.get()).executable ? 0555 : 0444;
      base::copy_data(file.get(), base::create_file(base::join(folder_, path), mode).get(), path);
    }
  }
}

void PatchedTree::apply(const std::vector<FileDiff>& patch) {
  links_changed_ = false;
  drops_first_name_.reset();
  for (const FileDiff& diff : patch) {
    if (diff.opens_commit) before_commit_.clear();
    apply_diff(diff);
  }
  if (links_changed_) check_links();
}

void PatchedTree::apply_diff(const FileDiff& diff) {
  if (diff.change == Change::Create) return create(diff, new_path(diff));
  const bool moves = diff.change == Change::Rename || diff.change == Change::Copy;
  const std::string from = moves ? checked(diff.old_name) : existing_path(diff);
  const std::string to = moves ? checked(diff.new_name) : from;
  std::optional<File> file = read(from);
  if (diff.change == Change::Copy && before_commit_.contains(from)) file = before_commit_.at(from);
  if (!file) {
    // Some tools mark a new file only by a hunk that starts from nothing.
    if (diff.change == Change::Edit && diff.hunks.size() == 1 && diff.hunks.front().old_start == 0)
      return create(diff, new_path(diff));
    const std::string fault = "names '" + from + "', which is no file of the tree";
    if (moves && read(to)) refuse_patch(fault + "; it looks already applied", applied_help);
    refuse_patch(fault, names_help);
  }
  if (file->mode == FileMode::Link && diff.old_mode != FileMode::Link && !diff.hunks.empty())
    refuse_patch("would change '" + from + "' through a link", "name the file that the link leads to");
  before_commit_.try_emplace(from, *file);

  file->content = apply_hunks(file->content, diff, from);
  file->mode = diff.new_mode.value_or(file->mode);
  if (diff.change == Change::Delete && !file->content.empty()) {
    refuse_patch("does not apply: it deletes '" + from + "', which holds more than the patch shows",
                 "make the patch again from this version of the source");
  }
  if (diff.change != Change::Copy) remove(from);
  if (diff.change != Change::Delete) write(to, *file);
}

void PatchedTree::create(const FileDiff& diff, const std::string& path) {
  const File file{apply_hunks("", diff, path), diff.new_mode.value_or(FileMode::Plain)};
  if (const std::optional<File> there = read(path); there && there->content == file.content)
    refuse_patch("does not apply: it creates '" + path + "', which exists; it looks already applied",
                 applied_help);
  write(path, file);
}

// If no reading of the names gives a file, returns the likeliest for the message.
std::string PatchedTree::existing_path(const FileDiff& diff) {
  const std::string& name = diff.new_name.empty() ? diff.old_name : diff.new_name;
  checked(name);
  // Prefixes differ, as a/ and b/ do. A first component that both names share is more likely the tree's own.
  const bool likely = first_name(diff.old_name) != first_name(diff.new_name);
  for (const bool drop_first : {likely, !likely}) {
    for (const std::string& candidate : {name, diff.old_name}) {
      if (candidate.empty() || !stays_inside(candidate)) continue;
      std::string path = path_of(candidate, drop_first);
      const FileType type = base::type_of(on_disk(path));
      if (type != FileType::File && type != FileType::Link) continue;
      if (base::contains(candidate, "/")) drops_first_name_ = drop_first;
      return path;
    }
  }
  return path_of(name, likely);
}

std::string PatchedTree::new_path(const FileDiff& diff) const {
  checked(diff.new_name);
  const std::string first(first_name(diff.new_name));
  if (!diff.old_name.empty()) {
    if (first != first_name(diff.old_name)) return path_of(diff.new_name, true);
    if (diff.new_mode) return path_of(diff.new_name, false);  // from `git diff --no-prefix`
  }
  const bool is_prefix = first == "b" || base::type_of(on_disk(first)) != FileType::Folder;
  return path_of(diff.new_name, drops_first_name_.value_or(is_prefix));
}

void PatchedTree::check_links() const {
  std::vector<cache::TreeEntry> entries;
  entries.reserve(links_.size());
  for (const auto& [path, target] : links_)
    entries.push_back({.path = path, .type = FileType::Link, .target = target});
  const cache::Tree tree(std::move(entries));
  if (const cache::TreeEntry* link = tree.escaping_link()) {
    refuse_patch("leaves '" + link->path + "' as a link to '" + link->target + "', outside the tree",
                 "a link must be relative, and stay inside the tree");
  }
}

std::string PatchedTree::on_disk(const std::string& path) const {
  for (std::string_view above = base::parent(path); !above.empty(); above = base::parent(above)) {
    if (links_.contains(std::string(above))) {
      refuse_patch("would reach '" + path + "' through the link '" + std::string(above) + "'",
                   "name the file where it really lies");
    }
  }
  return base::join(folder_, path);
}

std::optional<PatchedTree::File> PatchedTree::read(const std::string& path) const {
  const std::string disk = on_disk(path);
  if (const auto link = links_.find(path); link != links_.end()) return File{link->second, FileMode::Link};
  std::optional<std::string> content = base::read_file(disk);
  if (!content) return std::nullopt;
  return File{std::move(*content),
              base::stamp_of(disk.c_str()).executable ? FileMode::Executable : FileMode::Plain};
}

void PatchedTree::write(const std::string& path, const File& file) {
  const std::string disk = on_disk(path);
  for (std::string_view name = path; !name.empty(); name = base::parent(name)) {
    const FileType type = base::type_of(base::join(folder_, name));
    if (type == FileType::Absent) continue;
    if (type == FileType::Folder && name != path) break;
    refuse_patch(
        "does not apply: it creates '" + path + "', but the tree already has '" + std::string(name) + "'",
        "make the patch again from this version of the source");
  }
  if (path.empty() || base::basename(path).size() > 255)
    refuse_patch("gives a file an impossible name", names_help);
  if (file.mode != FileMode::Link)
    return base::write_file(disk, file.content, file.mode == FileMode::Executable ? 0555 : 0444);

  if (file.content.empty() || file.content.find('\0') != std::string::npos)
    refuse_patch("makes '" + path + "' a link to no possible name", "make the patch again with `git diff`");
  base::make_folders(std::string(base::parent(disk)));
  if (symlink(file.content.c_str(), disk.c_str()) != 0) base::throw_system_error("write", path);
  links_[path] = file.content;
  links_changed_ = true;
}

// As with git and patch, a folder goes with its last file.
void PatchedTree::remove(const std::string& path) {
  base::remove_tree(on_disk(path));
  if (links_.erase(path) > 0) links_changed_ = true;
  std::string_view above = base::parent(path);
  while (!above.empty() && rmdir(base::join(folder_, above).c_str()) == 0) above = base::parent(above);
}

}  // namespace actions
