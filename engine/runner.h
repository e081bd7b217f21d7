// Runs an action's command: in a sandbox on this machine, or on a remote executor.
#pragma once

#include <chrono>
#include <optional>

#include "engine/keys.h"
#include "sandbox/protocol.h"

namespace engine {

struct Execution {
  Result result;  // with its outputs in the store, or its failure, and without its keys
  sandbox::Observation observation;
  std::chrono::microseconds took{0};
  uint64_t peak_memory = 0;  // bytes; zero if it is not known
  bool wrote_report = false;
  bool lacks_expected_file = false;  // see Policy::expected_files
  bool is_repeatable = true;         // another run would most likely end the same
};

// Safe for several threads.
class Runner {
 public:
  Runner() = default;
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;
  virtual ~Runner() = default;

  // What about this runner may change the action's result, and so enters its first key. Often nothing.
  virtual std::string identity(const Action& action) = 0;

  // The produced inputs are in the store. Nullopt if there is no result this time. Throws Lost.
  virtual std::optional<Execution> run(const KeyedAction& keyed) = 0;

  // From any thread. A kill is for good.
  virtual void control(sandbox::Control order) = 0;

  // Hints, when no action runs: one probably will soon, or none will any more.
  virtual void warm_up() {}
  virtual void wind_down() {}
};

}  // namespace engine
