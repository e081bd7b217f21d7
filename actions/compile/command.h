// What compiling a source and precompiling a header have in common.
#pragma once

#include <algorithm>

#include "actions/compile/compile.h"

namespace actions {

inline bool has_flag(const Words& flags, std::string_view flag) {
  return std::ranges::find(flags, flag) != flags.end();
}

// Its command goes as far as the flags, and it has no kind and no output yet.
engine::Action compiler_action(Toolchain& toolchain, engine::Reads& reads, const std::string& source,
                               const Dialect& dialect, const Words& flags,
                               std::shared_ptr<const engine::ViewSpec> view);

}  // namespace actions
