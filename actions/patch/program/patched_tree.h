// A copy of a tree, and the patches that change it. No patch reads or writes outside the copy: a name
// holds no `..`, is not absolute, and crosses no link.
//
// The diffs of one commit take effect together, as in `git apply`: what they write waits in a staging folder
// until all that they remove is gone. So two files can swap names, and a file can take a folder's place.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actions/patch/program/diff.h"
#include "actions/patch/program/paths.h"

namespace actions {

class PatchedTree {
 public:
  PatchedTree(const std::string& original, std::string folder);

  // Throws PKG0014, in words that follow the patch's name.
  void apply(const std::vector<FileDiff>& patch);

 private:
  struct File {
    std::string location;  // of a link, a file that holds its target
    FileMode mode = FileMode::Plain;
  };

  void apply_diff(const FileDiff& diff, const PathFinder& finder);
  void change(const FileDiff& diff, const std::string& path);
  void move(const FileDiff& diff);
  void create(const FileDiff& diff, const std::string& path);
  File patched(const File& file, const FileDiff& diff, const std::string& path);
  void commit();
  void check_links() const;

  std::optional<std::string> link_above(const std::string& path) const;
  std::string on_disk(const std::string& path) const;
  base::FileType type_now(const std::string& path) const;
  std::optional<File> committed(const std::string& path);
  std::optional<File> current(const std::string& path);
  std::string new_staging_file();
  void write(const std::string& path, const File& file);
  void remove(const std::string& path);

  std::string folder_;
  std::map<std::string, std::string> links_;
  bool links_changed_ = false;
  size_t staged_count_ = 0;

  // What the open commit does.
  std::map<std::string, File> written_;
  std::set<std::string> removed_;    // whose committed content is used up
  std::set<std::string> rewritten_;  // whose committed content may still be moved
};

}  // namespace actions
