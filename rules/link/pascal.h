// Pascal programs and libraries, which Free Pascal compiles and links in one step.
#pragma once

#include <optional>
#include <string>

#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

// Nullopt if the last part has no Pascal but units. Otherwise it takes the place of `add_link`.
// Throws BLD0004 for another target.
std::optional<engine::ActionId> add_pascal_link(const Components& parts, actions::LinkLine line,
                                                const std::string& folder, const Context& context,
                                                Plan& plan);

// A `library` among a package's sources becomes a shared library, which all that links the package takes.
// The parts end with the library, and have their archives.
void add_pascal_library(Component& library, const Components& parts, const Context& context, Plan& plan);

}  // namespace rules
