// A copy of a tree, and the patches that change it. No patch reads or writes outside the copy: a name
// holds no `..`, is not absolute, and crosses no link.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actions/patch/program/diff.h"

namespace actions {

class PatchedTree {
 public:
  PatchedTree(const std::string& original, std::string folder);

  // Throws PKG0014, in words that follow the patch's name.
  void apply(const std::vector<FileDiff>& patch);

 private:
  struct File {
    std::string content;  // of a link, its target
    FileMode mode = FileMode::Plain;
  };

  void copy_folder(const std::string& original, const std::string& inner);
  void apply_diff(const FileDiff& diff);
  void create(const FileDiff& diff, const std::string& path);
  std::string existing_path(const FileDiff& diff);
  std::string new_path(const FileDiff& diff) const;
  void check_links() const;

  std::string on_disk(const std::string& path) const;
  std::optional<File> read(const std::string& path) const;
  void write(const std::string& path, const File& file);
  void remove(const std::string& path);

  std::string folder_;
  std::map<std::string, std::string> links_;
  bool links_changed_ = false;
  std::optional<bool> drops_first_name_;       // as the patch's last file showed
  std::map<std::string, File> before_commit_;  // a copy is made from a file as the commit found it
};

}  // namespace actions
