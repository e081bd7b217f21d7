// Explains why a foreign project's configure step, or one of its edges, has failed.
#pragma once

#include "rules/foreign/configure.h"

namespace rules {

// CMake's own name. With it, or with Meson's `werror`, turned off, a member's -Werror is dropped as a
// dependency's is.
inline constexpr std::string_view no_warnings_as_errors = "CMAKE_COMPILE_WARNING_AS_ERROR";

void explain_configure(const ForeignProject& project, std::string_view log, const engine::Failure& failure,
                       actions::Explanation& explanation);

void explain_edge(const Configured& configured, const ninja::Edge& edge, std::string_view log,
                  const engine::Failure& failure, actions::Explanation& explanation);

}  // namespace rules
