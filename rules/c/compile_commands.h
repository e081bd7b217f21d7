// The entries of compile_commands.json, for clangd and its kin. They name local files where the user keeps
// them.
#pragma once

#include "rules/c/units.h"

namespace rules {

// Each comes after a comma.
std::string compile_commands_for(const Units& planned, const SourceInfo& info, const Context& context);

}  // namespace rules
