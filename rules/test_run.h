// The run of a test or a bench: its own program or its `command`, with its data and the programs that it
// starts.
#pragma once

#include "rules/context.h"

namespace rules {

struct TestRun {
  const Target* test = nullptr;
  engine::ActionId action{};
  std::vector<const Linked*> programs;  // its own first, if it has one
  std::vector<std::string> tags;

  // For coverage, the first run of a foreign project has all the project's links, and gcc's notes by name.
  std::vector<engine::ActionId> foreign_links;
  std::vector<std::pair<std::string, engine::Produced>> foreign_notes;
};

// For a dynamic node.
TestRun add_test_run(const Target& test, const Context& context);

}  // namespace rules
