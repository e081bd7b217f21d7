// Readies a test for a debugger, which starts it outside the sandbox. The functions are for dynamic nodes.
//
// The test gets a folder that stands for the sandbox's work folder, made anew for each `tenon debug`. It has
// copies of the test's data, and links to the programs and libraries in out/.
#pragma once

#include "actions/foreign/listed_tests.h"
#include "rules/foreign/project.h"
#include "rules/test_run.h"

namespace rules {

// So that a build beside the debugger does not remove the folder as stale.
void keep_debug_folder(const TestRun& run, const Context& context);

// Of a manifest's test or bench.
project::TestLaunch launch_of(const TestRun& run, const Context& context);

// Of CTest's or Meson's, which starts among the project's published files. Throws CLI0001.
project::TestLaunch launch_of(const actions::ListedTest& test, const ForeignProject& project);

}  // namespace rules
