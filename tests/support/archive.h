// Writes archives entry by entry, with exactly the names given, including ones that `tar` would mend.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.h"

namespace tenon::test {

struct Entry {
  enum class Kind : std::uint8_t { File, SymbolicLink, HardLink };

  std::string name;
  std::string content;  // of a link, its target
  Kind kind = Kind::File;
};

// The name's ending picks the format: .tar.gz, .tar.xz, .tar.bz2, .tar.zst or .zip.
void write_archive(const Path& file, const std::vector<Entry>& entries);

// In lower-case hexadecimal.
std::string sha256_of(const Path& file);

}  // namespace tenon::test
