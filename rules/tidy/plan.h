// The plan of `tenon check`: clang-tidy on each of the user's own units. Each step is derived from the unit's
// compile, which does not run, so it waits only for the generated files that the compile would see.
#pragma once

#include "project/selection.h"
#include "rules/context.h"

namespace rules {

// For a dynamic node, once the foreign projects' goals have been lowered. Throws ENV0002.
std::vector<engine::ActionId> add_tidy_steps(const project::Selection& selection, const Context& context,
                                             std::vector<base::Diagnostic>& notes);

}  // namespace rules
