// An immutable folder: the type, executable bit and digest of everything in it. Its own digest is that
// of its encoding, so two trees with one digest hold the same bytes under the same names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/file.h"

namespace cache {

struct TreeEntry {
  std::string path;
  base::FileType type = base::FileType::File;
  bool executable = false;
  uint64_t size = 0;
  base::Digest digest;  // of a file
  std::string target;   // of a link
};

class Tree {
 public:
  // In any order. Folders above an entry are added.
  explicit Tree(std::vector<TreeEntry> entries);
  // Throws base::Malformed.
  static Tree decode(std::string_view bytes);
  std::string encode() const;

  const base::Digest& digest() const { return digest_; }
  // Sorted by path.
  const std::vector<TreeEntry>& entries() const { return entries_; }
  const TreeEntry* find(std::string_view path) const;
  // Sorted by name.
  std::vector<base::FolderEntry> list(std::string_view folder) const;
  // The first link that is absolute or leads out of the tree, followed as the kernel would.
  const TreeEntry* escaping_link() const;

 private:
  Tree() = default;
  bool escapes(const TreeEntry& link) const;

  std::vector<TreeEntry> entries_;
  base::Digest digest_;
};

// Every file of a stored tree has this time, in seconds, so that no tool can tell two checkouts apart.
inline constexpr int64_t tree_file_time = 946684800;

// Hashes a folder on disk, without following links. What is no file, folder or link has type Other.
// `freeze` also makes all below the folder read-only and gives it the fixed time.
Tree scan_tree(const std::string& folder, bool freeze);

}  // namespace cache
