// Which file of the tree a diff means. Nobody says whether a patch's names have a prefix such as a/ and b/,
// as `patch -p` would, so the names themselves tell, then the rest of the patch, then the tree.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "actions/patch/program/diff.h"
#include "base/file.h"

namespace actions {

inline constexpr const char* names_help =
    "names in a patch start at the top of the tree, after one component such as a/ and b/";

// Without `.` and doubled slashes. Throws PKG0014 if it is absolute or holds `..`.
std::string path_inside(const std::string& name);

class PathFinder {
 public:
  // What the tree has at a path now.
  using Lookup = std::function<base::FileType(const std::string& path)>;

  PathFinder(const std::vector<FileDiff>& patch, Lookup lookup);

  // The files that the diff may mean, the likeliest first.
  std::vector<std::string> existing(const FileDiff& diff) const;
  // For a file that the tree lacks.
  std::string new_path(const FileDiff& diff) const;

 private:
  std::vector<std::string> existing(const FileDiff& diff, bool has_prefix) const;
  std::optional<bool> shown_prefix(const FileDiff& diff) const;

  Lookup lookup_;
  std::optional<bool> has_prefix_;  // if all the diffs that show it agree
};

}  // namespace actions
