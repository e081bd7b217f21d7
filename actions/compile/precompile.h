// Precompiles a header, and has compiles start from it.
#pragma once

#include "actions/compile/compile.h"

namespace actions {

// Its one output serves the compiles of this language that have exactly these flags. The caller names it.
// The view, which those compiles may share, has `inputs_folder`.
engine::Action precompile_action(Toolchain& toolchain, engine::Reads& reads, const std::string& header,
                                 const Dialect& dialect, const Words& flags,
                                 std::shared_ptr<const engine::ViewSpec> view);

// Makes `header` the first thing that the compile includes.
void start_from(engine::Action& compile, const Compiler& compiler, const std::string& header,
                const engine::Produced& precompiled);

// clang stores absolute paths, and names the files behind a precompiled header from this folder.
inline constexpr std::string_view precompiled_root = "/proc/self/cwd";

}  // namespace actions
