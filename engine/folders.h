// Where a project's paths lie on disk. Commands, keys and journals name Tenon's folder `out`, wherever it is.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/path.h"

namespace engine {

inline constexpr std::string_view out_folder = "out";
// Below a folder of this name in out/, every file and folder is the build's own, and may be replaced.
inline constexpr std::string_view generated_folder = "gen";
// Where a file is written before it is renamed into place.
inline constexpr std::string_view staging_folder = "out/.staging";

// Both are absolute.
struct Folders {
  std::string root;
  std::string out = base::join(root, out_folder);

  bool has_moved_out() const { return out != base::join(root, out_folder); }

  // `path` starts at the project's root, or is absolute.
  std::string on_disk(std::string_view path) const {
    if (path.starts_with('/')) return std::string(path);
    const std::optional<std::string_view> inner = base::below(out_folder, path);
    return inner ? base::join(out, *inner) : base::join(root, path);
  }
};

}  // namespace engine
