// Brings one action up to date: from the last build's record, from the store, or by running it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/events.h"
#include "engine/keys.h"
#include "engine/publisher.h"
#include "engine/state.h"
#include "sandbox/sandbox.h"

namespace engine {

struct Finished {
  Event::Kind how;
  std::shared_ptr<const Result> result;
};

// Safe for several threads. An action's producers have their results before it is given here.
class Executor {
 public:
  Executor(const Graph& graph, cache::Store& store, base::Snapshot& snapshot, Publisher& publisher,
           Records records, std::optional<sandbox::Backend> backend, std::string root, Listener listener);

  // Both throw Lost. `distrust_record` is for an action whose own output was lost.
  std::optional<Finished> look_up(ActionId id, bool distrust_record);
  Finished run(ActionId id);

  uint64_t weight(ActionId id);
  void order(sandbox::Control control);
  void forget_views() { views_.forget(); }

  // When no thread is at work.
  const Records& records() const { return records_; }
  const base::Sightings& input_sightings() const { return input_sightings_; }
  // Whether every result so far could be used again.
  bool all_recorded() const { return all_recorded_; }

 private:
  struct Keyed;
  struct Attempt;

  Keyed key(const Action& action);
  std::optional<Attempt> attempt(const Action& action, Keyed& keyed, sandbox::Slot& slot);
  const base::Sighting* first_changed(const Attempt& attempt);
  bool publish(const Action& action, const Result& result);
  void record(const Action& action, const Keyed& keyed, std::shared_ptr<const Result> result,
              Grounds grounds);

  const Graph& graph_;
  cache::Store& store_;
  base::Snapshot& snapshot_;
  Publisher& publisher_;
  std::string root_;
  std::string location_;
  Listener listener_;
  Views views_;
  sandbox::Sandbox sandbox_;
  sandbox::Sandbox no_sandbox_;

  std::mutex mutex_;
  Records records_;
  base::Sightings input_sightings_;
  std::atomic<bool> all_recorded_ = true;
  std::atomic<bool> killed_ = false;
  std::once_flag said_unobserved_;
};

}  // namespace engine
