// The `files` under [install].
#pragma once

#include "rules/context.h"

namespace rules {

// For a dynamic node: adds those of the chosen members to what is installed.
void plan_installed_files(const Context& context, Plan& plan);

}  // namespace rules
