// Writes a file with a diff's hunks applied. The file is never held in memory, so it may have any size.
#pragma once

#include <string>

#include "actions/patch/program/diff.h"
#include "base/file.h"

namespace actions {

// Throws PKG0014. `path` is what messages call the file.
void write_edited(const std::string& original, const FileDiff& diff, const std::string& path,
                  const base::Fd& output);

}  // namespace actions
