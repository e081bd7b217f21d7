// What `stat` says of a path, reduced to what shows that it changed.
#pragma once

#include <cstdint>
#include <string>

#include "base/file.h"

namespace base {

// A folder's times count only when its path ends with a slash, which stands for its listing.
// Without the slash it is the same folder whatever comes and goes in it.
struct Stamp {
  FileType type = FileType::Absent;
  bool executable = false;
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t modified_ns = 0;
  int64_t changed_ns = 0;  // ctime, which no program can set back

  bool operator==(const Stamp&) const = default;
};

Stamp stamp_of(const char* path);
Stamp stamp_at(int folder_fd, const char* path, bool follow_link);
Stamp stamp_of_fd(int fd);

// The clock that file times come from, which moves in ticks of a few milliseconds.
int64_t file_clock_ns();

}  // namespace base
