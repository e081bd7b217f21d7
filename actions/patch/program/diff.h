// Reads unified diffs, as `git diff`, `git format-patch` and `diff -ru` write them. Text around the diffs is
// skipped, but nothing that looks like part of one is: a patch is understood whole, or refused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

// Each line has its ending, unless it is a file's last and has none.
struct Hunk {
  size_t patch_line = 0;
  size_t old_start = 0;  // as the header gives them
  size_t new_start = 0;
  std::string before;
  std::string after;
  size_t leading_context = 0;  // in lines
  size_t trailing_context = 0;
};

enum class FileMode : uint8_t { Plain, Executable, Link };

struct FileDiff {
  enum class Change : uint8_t { Edit, Create, Delete, Rename, Copy };

  Change change = Change::Edit;
  // As written, and empty for /dev/null. Those of a rename or copy have no first component to drop.
  std::string old_name;
  std::string new_name;
  std::optional<FileMode> old_mode;
  std::optional<FileMode> new_mode;
  std::vector<Hunk> hunks;
  bool is_from_git = false;
  bool is_rewrite = false;    // from `git diff -B`: another diff may move the old content away
  bool opens_commit = false;  // the first diff of a mail
  bool lost_returns = false;  // the patch had CRLF endings, which may have been the file's own

  bool moves() const { return change == Change::Rename || change == Change::Copy; }
};

// Throws PKG0014, in words that follow the patch's name.
std::vector<FileDiff> parse_patch(std::string_view text);

[[noreturn]] void refuse_patch(const std::string& fault, const std::string& help);

}  // namespace actions
