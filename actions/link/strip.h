// Takes the symbols and the debug data out of a binary within the action that links it. The linker then sees
// no difference, so the binary has the build id of one that was never stripped.
#pragma once

#include "actions/toolchain/toolchain.h"

namespace actions {

// Whether the linker must do it, since no file of symbols is kept.
bool linker_strips(const Platform& platform, Stripping stripping);
// Whether the symbols go into a PDB, which the linker writes.
bool makes_pdb(const Platform& platform, Stripping stripping);
// The name of the output that gets the symbols. Empty if there is none.
std::string symbols_name(const Platform& platform, Stripping stripping, const std::string& binary);
bool is_symbols_name(std::string_view name);
// The linker's own words for a PDB. `path` is where to write it.
Words pdb_options(const std::string& path);

// What the action must see beside the toolchain.
engine::ViewMount strip_helper_mount();

// Adds that output to a link, and whatever else makes it but for `pdb_options`. Throws ENV0002.
void add_symbols_output(engine::Action& link, Toolchain& toolchain, Stripping stripping);

}  // namespace actions
