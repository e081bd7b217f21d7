// The most that a file may hold for Tenon to read it into memory.
#pragma once

#include <fcntl.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "base/stamp.h"

namespace base {

struct SizeLimit {
  uint64_t bytes = UINT64_MAX;
  std::string_view code;  // of the error for a larger file
  std::string_view help;

  void check(std::string_view path, uint64_t size) const {
    if (size <= bytes) return;
    throw Error(std::string(code),
                "'" + std::string(path) + "' is larger than " + std::to_string(bytes >> 20) + " MiB",
                std::string(help));
  }
};

// Like `read_file`, and refuses a larger file before it reads any of it.
inline std::optional<std::string> read_file(const std::string& path, const SizeLimit& limit) {
  limit.check(path, stamp_at(AT_FDCWD, path.c_str(), true).size);
  return read_file(path);
}

}  // namespace base
