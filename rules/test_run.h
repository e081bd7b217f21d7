// The run of a test or a bench: its own program or its `command`, with its data and the programs that it
// starts.
#pragma once

#include "rules/context.h"

namespace rules {

struct TestRun {
  const Target* test = nullptr;
  engine::ActionId action{};
  std::vector<const Linked*> programs;  // its own first, if it has one
};

// For a dynamic node.
TestRun add_test_run(const Target& test, const Context& context);

}  // namespace rules
