// Compiles a Windows resource script to an object, with the resource compiler that comes with zig.
#pragma once

#include "actions/compile/compile.h"

namespace actions {

// The start of any command of that compiler, which takes the options of Microsoft's rc. `kit` is the folder
// of `Toolchain::windows_kit`.
Words resource_compiler(const std::string& kit, const Platform& platform);

// Of the options, the include folders and the definitions count. The view must show the kit.
engine::Action resource_action(const std::string& kit, const Platform& platform, const std::string& source,
                               const CompileOptions& options, std::shared_ptr<const engine::ViewSpec> view);

}  // namespace actions
