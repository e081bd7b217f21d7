// What the tests covered of the user's own code, as an lcov file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rules/link/programs.h"

namespace rules {

struct CoverageSummary {
  std::string path;
  uint64_t lines = 0;
  uint64_t covered = 0;
};

// The tests have run. Throws engine::StepFailed.
CoverageSummary measure_coverage(const std::vector<Linked>& programs, const Context& context);

}  // namespace rules
