// Turns the counts that instrumented programs wrote into lines, functions and branches, with LLVM's tools or
// gcov.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

// One way out of a condition. The branches of a block exclude each other.
struct Branch {
  uint32_t line = 0;
  uint32_t block = 0;
  uint32_t number = 0;

  auto operator<=>(const Branch&) const = default;
};

struct FileCoverage {
  std::map<uint32_t, uint64_t> lines;
  std::map<std::pair<uint32_t, std::string>, uint64_t> functions;  // by line and symbol
  std::map<Branch, uint64_t> branches;

  void add(const FileCoverage& more);
};

// By the path that commands name.
using Coverage = std::map<std::string, FileCoverage>;

struct Tally {
  uint64_t hit = 0;
  uint64_t all = 0;

  void add(uint64_t count) {
    hit += count > 0 ? 1 : 0;
    ++all;
  }
  // Rounded down, so that only all is 100.
  uint64_t percent() const { return all == 0 ? 0 : 100 * hit / all; }
};

struct Totals {
  Tally lines;
  Tally functions;
  Tally branches;

  void add(const FileCoverage& file);
};

Totals totals_of(const Coverage& coverage);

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
