// Applies one file's hunks to its text. A hunk may have moved, but each of its lines must match exactly:
// a patch that only nearly fits would build something that nobody wrote.
#pragma once

#include <string>
#include <string_view>

#include "actions/patch/program/diff.h"

namespace actions {

// Throws PKG0014. `path` is for the message.
std::string apply_hunks(std::string_view text, const FileDiff& diff, const std::string& path);

}  // namespace actions
