// Links a program or a shared library.
#pragma once

#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

// The action's outputs are the binary, the linker's map and, for Windows, a second map and the import library
// if the line names one. A file of symbols comes last.
inline constexpr uint32_t import_library_output = 3;

engine::MemoryGuess link_memory_guess(const LinkLine& line);

// `mounts` are what it sees beyond the toolchain; they hold the inputs' folders and the line's scratch
// folder.
engine::Action link_action(Toolchain& toolchain, const LinkLine& line, std::vector<engine::Input> inputs,
                           engine::ViewSpec mounts);

}  // namespace actions
