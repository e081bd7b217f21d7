// Links a program or a shared library.
#pragma once

#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

// The action's outputs are the binary, the linker's map and, if the line names one, the import library.
inline constexpr uint32_t import_library_output = 2;

// `mounts` are what it sees beyond the toolchain; they hold the inputs' folders and the line's scratch
// folder.
engine::Action link_action(Toolchain& toolchain, const LinkLine& line, std::vector<engine::Input> inputs,
                           engine::ViewSpec mounts);

}  // namespace actions
