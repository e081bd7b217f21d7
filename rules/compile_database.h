// The text of compile_commands.json. It has every target of every member, whichever are asked for.
#pragma once

#include "rules/context.h"

namespace rules {

// For a dynamic node.
std::string compile_database(const Context& context);

}  // namespace rules
