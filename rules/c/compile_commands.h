// The entries of compile_commands.json, for clangd and its kin. They name local files where the user keeps
// them.
#pragma once

#include "rules/c/units.h"

namespace rules {

// Each entry starts with a comma, so that the entries of several targets can be joined.
std::string compile_commands_for(const Units& planned, const SourceInfo& info, const Context& context);

// For the bundled `std` and `std.compat`, which clangd compiles for itself.
std::string standard_module_commands(const actions::Words& flags, const Context& context);

}  // namespace rules
