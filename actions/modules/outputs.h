// The files of tenon-module, which its callers name too.
#pragma once

#include <string_view>

namespace actions {

inline constexpr std::string_view outline_output = "outline";
inline constexpr std::string_view interface_output = "interface.bmi";

}  // namespace actions
