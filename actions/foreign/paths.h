// Where the steps of a CMake or Meson project find Tenon's tools. These paths are the same in every sandbox,
// and the project's own build files hold them.
#pragma once

#include <string>
#include <string_view>

#include "actions/paths.h"

namespace actions {

// The absolute path, for a step, of a path that starts at the project's root.
inline std::string in_sandbox(std::string_view path) { return base::join(sandbox::work_folder, path); }

// A link to `tenon-foreign`, which acts as the tool of that name.
inline std::string front_of(std::string_view tool) { return in_sandbox(base::join(helpers_folder, tool)); }

// These two lie in `inputs_folder`. The first has a file for each front, which says what the front runs.
inline constexpr std::string_view front_settings_folder = "fronts";
// It has an empty archive for each library that is a part of the toolchain, for `find_library` to find.
inline constexpr std::string_view stubs_folder = "lib";

// In out/PROFILE/TRIPLE. If it is there, `tenon run` shows it to the program as the work folder. Its links
// lead to the sources and to the built files.
inline constexpr std::string_view fixed_paths_folder = ".paths";

// Beside what a project installs. Each record is an octal mode, a space, a path and a NUL.
inline constexpr std::string_view modes_file = ".modes";

inline std::string input_in_sandbox(std::string_view name) {
  return in_sandbox(base::join(inputs_folder, name));
}

}  // namespace actions
