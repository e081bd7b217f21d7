// The bundled toolchain's OpenMP: LLVM's shared library and its header, for this machine's target alone.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "actions/paths.h"

namespace actions {

inline constexpr std::string_view openmp_library = "libomp.so";

inline std::string openmp_folder() { return base::join(toolchain_folder, "lib/openmp"); }
inline std::string openmp_include_folder() { return base::join(openmp_folder(), "include"); }

// Whether a compile or a link with these flags uses OpenMP's library. The last flag decides.
inline bool asks_for_openmp(const std::vector<std::string>& flags) {
  const auto last = std::find_if(flags.rbegin(), flags.rend(), [](std::string_view flag) {
    return flag == "-fopenmp" || flag.starts_with("-fopenmp=") || flag == "-fno-openmp";
  });
  return last != flags.rend() && *last != "-fno-openmp";
}

// For gcc's runtime, clang would pass over every directive without a word.
inline void use_bundled_openmp(std::vector<std::string>& flags) {
  std::ranges::replace(flags, std::string("-fopenmp=libgomp"), std::string("-fopenmp"));
}

}  // namespace actions
