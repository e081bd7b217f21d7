// What the executor holds of one action while it works on it.
#pragma once

#include <chrono>

#include "engine/executor.h"

namespace engine {

struct Executor::Keyed {
  std::shared_ptr<PreparedView> prepared;
  std::vector<ResolvedInput> inputs;
  base::Digest first;
};

struct Executor::Attempt {
  Result result;
  sandbox::Observation observation;
  PathSet paths;
  KeyInputs key_inputs;
  std::chrono::steady_clock::time_point began;

  Ending ending(Event::Kind how, bool kept) const {
    return {how, paths.observed, paths.depends_on_location, kept,
            std::chrono::ceil<std::chrono::microseconds>(std::chrono::steady_clock::now() - began)};
  }
};

}  // namespace engine
