// Asks pkg-config about the libraries of this machine that a target names.
#pragma once

#include "rules/context.h"

namespace rules {

// For a dynamic node. Throws BLD0004, also for `frameworks`.
SystemLibraries ask_pkg_config(const Target& target, const Context& context);

}  // namespace rules
