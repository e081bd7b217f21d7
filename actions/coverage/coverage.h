// Turns the counts that instrumented programs wrote into lines and functions, with LLVM's tools or gcov.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

struct FileCoverage {
  std::map<uint32_t, uint64_t> lines;
  std::map<std::pair<uint32_t, std::string>, uint64_t> functions;  // by line and symbol
};

// By the path that commands name.
using Coverage = std::map<std::string, FileCoverage>;

// Each has one output. They throw ENV0002 if the tool is missing.
engine::Action merge_counts_action(Toolchain& toolchain, const std::vector<engine::Produced>& counts);
engine::Action llvm_report_action(Toolchain& toolchain, const engine::Produced& merged,
                                  const std::vector<engine::Input::Content>& binaries);
// The inputs are named NAME.gcda and NAME.gcno.
engine::Action gcov_report_action(Toolchain& toolchain, std::vector<engine::Input> files);

// Adds the output of either report.
void add_report(std::string_view report, Coverage& coverage);
std::string write_lcov(const Coverage& coverage);

}  // namespace actions
