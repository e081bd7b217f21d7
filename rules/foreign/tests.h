// The tests of CTest or of Meson, as runs of Tenon's.
//
// Each test has a copy of the build folder to itself. One that DEPENDS on others sees what they changed. A
// fixture may be a running server, so its set-up runs again in the sandbox of each test that requires it.
#pragma once

#include "actions/foreign/listed_tests.h"
#include "rules/foreign/steps.h"
#include "rules/test_run.h"

namespace rules {

struct ForeignTests {
  std::vector<TestRun> runs;
  std::vector<std::string> names;  // of all, whether they were chosen or not
};

// These are for dynamic nodes. `built` are the steps of the project's default targets. Without those, CTest
// lists no test that it learns of from a program, and no command.
std::vector<actions::ListedTest> list_tests(const Steps& steps, const StepList& built);
ForeignTests add_foreign_tests(Steps& steps, const StepList& built);

}  // namespace rules
