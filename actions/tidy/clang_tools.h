// Finds the clangd and the clang-tidy of this machine, which may have several versions of each.
#pragma once

#include <optional>
#include <string>

#include "engine/reads.h"

namespace actions {

// The bundled libc++ supports the two releases of clang before its own.
inline constexpr unsigned oldest_clang_for_libcxx = 18;

struct ClangTool {
  std::string path;
  unsigned version = 0;  // the major one; zero if the program does not say

  bool reads_bundled_libcxx() const { return version == 0 || version >= oldest_clang_for_libcxx; }
};

// The program of exactly this name, or at this path.
std::optional<ClangTool> clang_tool_named(const std::string& name, engine::Reads& reads);
// The newest of NAME and NAME-VERSION on PATH.
std::optional<ClangTool> newest_clang_tool(const std::string& name, engine::Reads& reads);
// $CLANG_TIDY, or the newest. Throws ENV0002.
ClangTool find_clang_tidy(engine::Reads& reads);

// For a tool that is missing or too old.
std::string how_to_install_clang_tool(const std::string& name);

}  // namespace actions
