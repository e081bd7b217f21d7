// The tests of CTest or of Meson, as runs of Tenon's.
//
// Each test has a copy of the build folder to itself. One that DEPENDS on others sees what they changed. A
// fixture may be a running server, so its set-up runs again in the sandbox of each test that requires it.
#pragma once

#include "rules/foreign/steps.h"
#include "rules/test_run.h"

namespace rules {

struct ForeignTests {
  std::vector<TestRun> runs;
  std::vector<std::string> names;  // of all, whether they were chosen or not
};

// For a dynamic node. `built` are the steps of the project's default targets.
ForeignTests add_foreign_tests(Steps& steps, const StepList& built);

}  // namespace rules
