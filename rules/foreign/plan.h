// Adds foreign projects to a plan: the members that the request asks for, and the generated sources of the
// others.
#pragma once

#include "project/selection.h"
#include "rules/test_run.h"

namespace rules {

// For a dynamic node. What a member makes, and which tests it has, shows only when it has been built, so this
// waits for that. Returns the runs of the tests. Throws CLI0001 and TST0002, as `select_targets` does.
std::vector<TestRun> plan_foreign_projects(const project::Selection& selection, const Context& context,
                                           Plan& plan);

}  // namespace rules
