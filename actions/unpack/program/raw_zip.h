// libarchive rewrites each name that a zip marks as UTF-8 into Unicode's composed form, and has no option
// against it. Names must keep their bytes, so libarchive is shown the zip without those marks.
#pragma once

#include <archive.h>

#include <cstdint>
#include <set>
#include <string>

#include "base/file.h"

namespace actions {

class RawZip {
 public:
  explicit RawZip(const std::string& path);

  // Returns libarchive's status. This must outlive `reader`.
  int open_in(archive* reader);

 private:
  static la_ssize_t read_block(archive* reader, void* self, const void** data);

  base::Fd file_;
  std::set<uint64_t> marks_;  // the offsets of the bytes that hold one
  std::string block_ = std::string(size_t{1} << 16, '\0');
};

}  // namespace actions
