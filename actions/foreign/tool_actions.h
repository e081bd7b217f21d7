// The compiles and links of a foreign project, as actions that start the compiler itself. Each runs in the
// project's build folder with the project's own words, so `__FILE__` and all else is as under Ninja.
#pragma once

#include "actions/foreign/tool_call.h"
#include "actions/foreign/tools.h"

namespace actions {

// Whether it compiles a header to be loaded by other compiles.
bool precompiles(const ToolCall& call, std::string_view source);

// `source` starts at the project's root. The outputs are as for `compile_action`.
engine::Action foreign_compile_action(Toolchain& toolchain, const Driver& driver, const ToolCall& call,
                                      const std::string& source, engine::Reads& reads);

// The outputs are as for `link_action`. An import library is made if `call` names one.
engine::Action foreign_link_action(Toolchain& toolchain, const Driver& driver, const ToolCall& call,
                                   Stripping stripping);

}  // namespace actions
