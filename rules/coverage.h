// What the tests covered of the user's own code, as an lcov file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rules/test_run.h"

namespace rules {

struct CoverageReport {
  std::string path;
  std::string lcov;
  uint64_t lines = 0;
  uint64_t covered = 0;
};

// For a dynamic node, when the tests have run.
CoverageReport measure_coverage(const std::vector<TestRun>& tests, const Context& context);

}  // namespace rules
