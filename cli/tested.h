// How one test ended, for the console, JSON and JUnit alike.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actions/registry.h"
#include "actions/test/cases.h"

namespace cli {

enum class Verdict : uint8_t { Passed, Flaky, Skipped, Failed, Timeout, Interrupted };

// As JSON and JUnit spell it.
std::string_view name_of(Verdict verdict);
inline bool is_good(Verdict verdict) { return verdict < Verdict::Failed; }

struct Tested {
  struct Attempt {
    std::string message;
    std::string output;
  };

  actions::TestName name;
  std::string label;
  Verdict verdict = Verdict::Interrupted;
  bool cached = false;
  bool streamed = false;  // its output has been shown already
  std::string output;
  std::vector<Attempt> failed_attempts;  // before the last run
  std::vector<actions::TestCase> cases;
  std::string kept;  // the folder that has its files, if there is one

  // The last line that it printed, which for a skipped test says why.
  std::string skip_reason() const;
};

// Of an event that ends a test. The report of a pass costs a read, and is left alone unless it `needs_cases`.
Tested tested(const engine::Event& event, const actions::Registry& registry, bool needs_cases);

}  // namespace cli
