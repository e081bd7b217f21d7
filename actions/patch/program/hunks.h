// Finds where one file's hunks go in its text. A hunk may have moved, but each of its lines must match
// exactly: a patch that only nearly fits would build something that nobody wrote.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actions/patch/program/diff.h"

namespace actions {

// Puts `text` in place of the bytes from `start` up to `end`.
struct Edit {
  size_t start = 0;
  size_t end = 0;
  std::string text;
};

// In the order of the file, and none within another. Throws PKG0014; `path` is for the message.
std::vector<Edit> place_hunks(std::string_view text, const FileDiff& diff, const std::string& path);

}  // namespace actions
