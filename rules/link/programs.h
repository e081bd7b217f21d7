// Links the root's programs and plugins, and runs its tests and benches.
#pragma once

#include <vector>

#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

struct Linked {
  Components parts;  // the libraries, each after its dependencies, and then the program
  engine::Input binary;
  std::optional<engine::ActionId> run;
};

// Fills in all but their parts.
void add_programs(std::vector<Linked>& programs, const Context& context, Plan& plan);

}  // namespace rules
