// What one path held when an action's key was made. Keys hash these values, and the journal keeps them.
#pragma once

#include <string_view>

#include "base/digest.h"
#include "base/file.h"

namespace engine {

struct FileInfo {
  std::string_view path;
  base::FileType type = base::FileType::Absent;
  bool executable = false;
  bool listed = false;
  bool sealed = false;      // it is in the key by its tree's identity, and has no digest
  base::Digest digest;      // of a file, or of a listing
  std::string_view target;  // of a link

  bool operator==(const FileInfo&) const = default;
};

}  // namespace engine
