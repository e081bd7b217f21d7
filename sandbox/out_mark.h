// The file that marks a folder as one for Tenon's outputs. No package includes such a folder.
#pragma once

#include <string_view>

namespace sandbox {

inline constexpr std::string_view out_mark = ".tenon-out";

}  // namespace sandbox
