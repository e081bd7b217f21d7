#include "actions/patch/program/patched_tree.h"

#include <fcntl.h>
#include <unistd.h>

#include <climits>

#include "actions/patch/program/edited_file.h"
#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/stamp.h"
#include "cache/tree.h"

namespace actions {
namespace {

using base::FileType;
using Change = FileDiff::Change;

constexpr const char* applied_help = "if this version has the change, take it out of `patches`";

bool same_content(const std::string& one, const std::string& other) {
  return base::file_size(one) == base::file_size(other) &&
         base::MappedFile(one).bytes() == base::MappedFile(other).bytes();
}

}  // namespace

PatchedTree::PatchedTree(const std::string& original, std::string folder) : folder_(std::move(folder)) {
  base::make_folders(folder_);
  base::walk_folder(original, [&](const std::string& path, FileType type) {
    const std::string from = base::join(original, path);
    if (type == FileType::Folder) {
      base::make_folders(base::join(folder_, path));
    } else if (type == FileType::Link) {
      const std::string& target = links_[path] = base::read_link(from).value_or("");
      if (symlink(target.c_str(), base::join(folder_, path).c_str()) != 0)
        base::throw_system_error("write", path);
    } else if (type == FileType::File) {
      const base::Fd file = base::open_file(from, O_RDONLY);
      const unsigned mode = base::stamp_of_fd(file.get()).executable ? 0555 : 0444;
      base::copy_data(file.get(), base::create_file(base::join(folder_, path), mode).get(), path);
    }
  });
}

void PatchedTree::apply(const std::vector<FileDiff>& patch) {
  links_changed_ = false;
  const PathFinder finder(patch, [this](const std::string& path) { return type_now(path); });
  for (const FileDiff& diff : patch) {
    if (diff.opens_commit) commit();
    apply_diff(diff, finder);
  }
  commit();
  if (links_changed_) check_links();
}

void PatchedTree::apply_diff(const FileDiff& diff, const PathFinder& finder) {
  if (diff.moves()) return move(diff);
  if (diff.change == Change::Create) return create(diff, finder.new_path(diff));
  const std::vector<std::string> paths = finder.existing(diff);
  if (paths.empty()) {
    const std::string path = finder.new_path(diff);
    if (diff.is_rewrite && committed(path)) return change(diff, path);
    // Some tools mark a new file only by a hunk that starts from nothing.
    if (diff.change == Change::Edit && diff.hunks.size() == 1 && diff.hunks.front().old_start == 0)
      return create(diff, path);
    on_disk(path);
    refuse_patch("names '" + path + "', which is no file of the tree", names_help);
  }
  try {
    change(diff, paths.front());
  } catch (const base::Error& error) {
    if (paths.size() == 1 || error.diagnostic().code != "PKG0014") throw;
    try {
      change(diff, paths.back());
    } catch (const base::Error&) {
      throw base::Error(error.diagnostic());
    }
  }
}

void PatchedTree::change(const FileDiff& diff, const std::string& path) {
  const std::optional<File> now = current(path);
  const File file = patched(now ? *now : *committed(path), diff, path);
  if (diff.change == Change::Delete && base::file_size(file.location) > 0) {
    refuse_patch("does not apply: it deletes '" + path + "', which holds more than the patch shows",
                 "make the patch again from this version of the source");
  }
  (diff.is_rewrite ? rewritten_ : removed_).insert(path);
  written_.erase(path);
  if (diff.change != Change::Delete) written_[path] = file;
}

// The source is the file as the commit found it, unless diffs were strung together and an earlier one used
// that up.
void PatchedTree::move(const FileDiff& diff) {
  const std::string from = path_inside(diff.old_name);
  const std::string to = path_inside(diff.new_name);
  const bool is_copy = diff.change == Change::Copy;
  std::optional<File> source = is_copy || !removed_.contains(from) ? committed(from) : std::nullopt;
  if (!source) {
    source = current(from);
    if (!is_copy) written_.erase(from);
  }
  if (!source) {
    const std::string fault = "names '" + from + "', which is no file of the tree";
    if (current(to)) refuse_patch(fault + "; it looks already applied", applied_help);
    refuse_patch(fault, names_help);
  }
  if (!is_copy) removed_.insert(from);
  if (!written_.emplace(to, patched(*source, diff, from)).second)
    refuse_patch("does not apply: it creates '" + to + "' twice", "make the patch again with `git diff`");
}

void PatchedTree::create(const FileDiff& diff, const std::string& path) {
  const File nothing{new_staging_file()};
  base::write_file(nothing.location, "");
  const File file = patched(nothing, diff, path);
  if (const std::optional<File> there = link_above(path) ? std::nullopt : current(path)) {
    if (same_content(there->location, file.location))
      refuse_patch("does not apply: it creates '" + path + "', which exists; it looks already applied",
                   applied_help);
    // GNU patch takes an empty file for none.
    if (base::file_size(there->location) == 0) {
      removed_.insert(path);
      written_.erase(path);
    }
  }
  if (!written_.emplace(path, file).second)
    refuse_patch("does not apply: it creates '" + path + "' twice", "make the patch again with `git diff`");
}

PatchedTree::File PatchedTree::patched(const File& file, const FileDiff& diff, const std::string& path) {
  if (file.mode == FileMode::Link && diff.old_mode != FileMode::Link && !diff.hunks.empty())
    refuse_patch("would change '" + path + "' through a link", "name the file that the link leads to");
  File result{new_staging_file(), diff.new_mode.value_or(file.mode)};
  write_edited(file.location, diff, path,
               base::create_file(result.location, result.mode == FileMode::Executable ? 0555 : 0444));
  return result;
}

void PatchedTree::commit() {
  removed_.merge(rewritten_);
  for (const std::string& path : removed_) {
    if (!link_above(path) && base::type_of(on_disk(path)) != FileType::Folder) remove(path);
  }
  for (const auto& [path, file] : written_) write(path, file);
  written_.clear();
  removed_.clear();
  rewritten_.clear();
  base::remove_tree(folder_ + ".staged");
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

std::optional<std::string> PatchedTree::link_above(const std::string& path) const {
  for (std::string_view above = base::parent(path); !above.empty(); above = base::parent(above)) {
    if (links_.contains(std::string(above))) return std::string(above);
  }
  return std::nullopt;
}

std::string PatchedTree::on_disk(const std::string& path) const {
  if (const std::optional<std::string> link = link_above(path))
    refuse_patch("would reach '" + path + "' through the link '" + *link + "'",
                 "name the file where it really lies");
  return base::join(folder_, path);
}

FileType PatchedTree::type_now(const std::string& path) const {
  if (written_.contains(path)) return FileType::File;
  return removed_.contains(path) || link_above(path) ? FileType::Absent : base::type_of(on_disk(path));
}

std::optional<PatchedTree::File> PatchedTree::committed(const std::string& path) {
  const std::string disk = on_disk(path);
  if (const auto link = links_.find(path); link != links_.end()) {
    File file{new_staging_file(), FileMode::Link};
    base::write_file(file.location, link->second);
    return file;
  }
  if (base::type_of(disk) != FileType::File) return std::nullopt;
  return File{disk, base::stamp_of(disk.c_str()).executable ? FileMode::Executable : FileMode::Plain};
}

std::optional<PatchedTree::File> PatchedTree::current(const std::string& path) {
  if (const auto staged = written_.find(path); staged != written_.end()) return staged->second;
  return removed_.contains(path) ? std::nullopt : committed(path);
}

std::string PatchedTree::new_staging_file() { return folder_ + ".staged/" + std::to_string(++staged_count_); }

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
  if (file.mode != FileMode::Link) return base::move_file(file.location, disk);

  const std::string target =
      base::file_size(file.location) < PATH_MAX ? base::read_file(file.location).value() : "";
  if (target.empty() || target.find('\0') != std::string::npos)
    refuse_patch("makes '" + path + "' a link to no possible name", "make the patch again with `git diff`");
  base::make_folders(std::string(base::parent(disk)));
  if (symlink(target.c_str(), disk.c_str()) != 0) base::throw_system_error("write", path);
  links_[path] = target;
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
