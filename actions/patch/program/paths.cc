#include "actions/patch/program/paths.h"

#include <set>

#include "actions/patch/program/header_names.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using base::FileType;

bool stays_inside(const std::string& name) {
  return base::RelativePath::parse(name) && !base::contains("/" + name + "/", "/../");
}

std::string_view prefix_of(std::string_view name) {
  return name.substr(0, name.size() - without_prefix(name).size());
}

std::string path_of(const std::string& name, bool has_prefix) {
  path_inside(name);
  return path_inside(has_prefix ? "./" + std::string(without_prefix(name)) : name);
}

// The names inside the tree, the likelier first. As for git, that is the new one, unless it is the old one
// with an ending such as .new.
std::vector<std::string> names_of(const FileDiff& diff) {
  std::vector<std::string> names{diff.new_name, diff.old_name};
  const std::string_view old_file = base::basename(diff.old_name);
  const std::string_view new_file = base::basename(diff.new_name);
  if (new_file != old_file && new_file.starts_with(old_file)) std::swap(names[0], names[1]);
  std::erase_if(names, [](const std::string& name) { return name.empty() || !stays_inside(name); });
  return names;
}

// Whether the two names are as `diff -ru old new` gives them.
bool prefixes_differ(const FileDiff& diff) {
  return !diff.old_name.empty() && !diff.new_name.empty() &&
         prefix_of(diff.old_name) != prefix_of(diff.new_name);
}

// Whether the names leave no doubt that they have a prefix.
bool has_certain_prefix(const FileDiff& diff) {
  return prefixes_differ(diff) &&
         (diff.is_from_git || (prefix_of(diff.old_name) == "a/" && prefix_of(diff.new_name) == "b/"));
}

// As from `diff -u ../old/src/x.c src/x.c`.
bool one_name_ends_the_other(const FileDiff& diff) {
  return diff.old_name.ends_with("/" + diff.new_name) || diff.new_name.ends_with("/" + diff.old_name);
}

}  // namespace

std::string path_inside(const std::string& name) {
  if (!stays_inside(name)) refuse_patch("names '" + name + "', which is outside the tree", names_help);
  return base::RelativePath::parse(name)->str();
}

PathFinder::PathFinder(const std::vector<FileDiff>& patch, Lookup lookup) : lookup_(std::move(lookup)) {
  std::set<bool> shown;
  for (const FileDiff& diff : patch) {
    if (const std::optional<bool> has_prefix = shown_prefix(diff)) shown.insert(*has_prefix);
  }
  if (shown.size() == 1) has_prefix_ = *shown.begin();
}

std::optional<bool> PathFinder::shown_prefix(const FileDiff& diff) const {
  if (diff.moves()) return std::nullopt;
  if (has_certain_prefix(diff)) return true;
  const std::vector<std::string> names = names_of(diff);
  if (names.empty()) return std::nullopt;
  if (prefix_of(names.front()).empty()) return false;
  if (diff.change == FileDiff::Change::Create) return std::nullopt;
  const bool fits_with = !existing(diff, true).empty();
  return fits_with == existing(diff, false).empty() ? std::optional(fits_with) : std::nullopt;
}

std::vector<std::string> PathFinder::existing(const FileDiff& diff, bool has_prefix) const {
  for (const std::string& name : names_of(diff)) {
    const std::string path = path_of(name, has_prefix);
    const FileType type = lookup_(path);
    if (type == FileType::File || type == FileType::Link) return {path};
  }
  return {};
}

std::vector<std::string> PathFinder::existing(const FileDiff& diff) const {
  if (has_certain_prefix(diff)) return existing(diff, true);
  // A first component that both names share is more likely the tree's own.
  const bool likely =
      has_prefix_.value_or(diff.new_name.empty() ? prefix_of(diff.old_name) == "a/"
                                                 : prefixes_differ(diff) && !one_name_ends_the_other(diff));
  std::vector<std::string> paths = existing(diff, likely);
  const bool is_settled = has_prefix_ || diff.is_from_git || prefixes_differ(diff);
  if (paths.empty() || !is_settled) base::append_new(paths, existing(diff, !likely));
  return paths;
}

std::string PathFinder::new_path(const FileDiff& diff) const {
  const std::vector<std::string> names = names_of(diff);
  if (names.empty()) return path_inside(diff.new_name.empty() ? diff.old_name : diff.new_name);
  if (has_certain_prefix(diff)) return path_of(names.front(), true);
  if (one_name_ends_the_other(diff) && prefixes_differ(diff))
    return path_of(std::ranges::min(names, {}, &std::string::size), false);
  if (prefixes_differ(diff)) return path_of(names.front(), true);
  // Only --no-prefix makes git write one name twice.
  if (diff.is_from_git) return path_of(names.front(), has_prefix_.value_or(false));
  const std::string first(prefix_of(names.front()));
  const bool is_folder = !first.empty() && lookup_(path_inside(first)) == FileType::Folder;
  return path_of(names.front(), has_prefix_.value_or(first == "b/" || !is_folder));
}

}  // namespace actions
