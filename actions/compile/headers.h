// Tells headers by their names.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/path.h"

namespace actions {

inline bool is_header(std::string_view path) {
  constexpr std::string_view endings[] = {".h",   ".hh",  ".hpp", ".hxx", ".h++", ".H",
                                          ".inc", ".inl", ".ipp", ".tcc", ".def"};
  return std::ranges::find(endings, base::extension(path)) != std::end(endings);
}

}  // namespace actions
