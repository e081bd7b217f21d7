// What the tests covered of the user's own code, as an lcov file and as a page.
#pragma once

#include <string>
#include <vector>

#include "actions/coverage/coverage.h"
#include "rules/test_run.h"

namespace rules {

struct CoverageReport {
  std::string path;
  std::string lcov;
  std::string html_path;
  std::string html;
  actions::Totals totals;
};

// For a dynamic node, when the tests have run.
CoverageReport measure_coverage(const std::vector<TestRun>& tests, const Context& context);

}  // namespace rules
