// Gathers the lowered targets of a selection into a plan: its goals, artifacts, copies and warnings.
#pragma once

#include "project/selection.h"
#include "rules/link/binding_check.h"
#include "rules/test_run.h"

namespace rules {

struct Lowered {
  Plan plan;
  std::vector<TestRun> runs;
  std::vector<BindingCheck> binding_checks;
};

// For a dynamic node.
Lowered make_plan(const project::Selection& selection, const Context& context);

// Each with its C libraries after it.
Targets with_members(const Targets& targets);

}  // namespace rules
