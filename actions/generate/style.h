// The rules by which a template is filled, each named for the tool that has them.
#pragma once

#include <string_view>

namespace actions::template_style {

inline constexpr std::string_view cmake = "cmake";                  // configure_file
inline constexpr std::string_view cmake_at_only = "cmake-at-only";  // configure_file with @ONLY
inline constexpr std::string_view autoconf = "autoconf";            // AC_CONFIG_FILES
inline constexpr std::string_view autoheader = "autoheader";        // AC_CONFIG_HEADERS
inline constexpr std::string_view copy = "copy";

inline constexpr std::string_view all[] = {cmake, cmake_at_only, autoconf, autoheader, copy};

}  // namespace actions::template_style
