// Links the root's programs and plugins, and runs its tests and benches.
#pragma once

#include <vector>

#include "project/plan.h"
#include "rules/context.h"

namespace rules {

struct Linked {
  LinkParts parts;  // the libraries, each after its dependencies, and then the program
  engine::Input binary;
  std::optional<engine::ActionId> run;
};

// Adds to the plan their goals, artifacts and copies.
std::vector<Linked> add_programs(const Targets& programs, const Context& context, Plan& plan);

}  // namespace rules
