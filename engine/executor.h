// Brings one action up to date: from the last build's record, from the store, or by running it.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "engine/events.h"
#include "engine/journal_writer.h"
#include "engine/keys.h"
#include "engine/publisher.h"
#include "engine/remote_runner.h"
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
           JournalWriter& journal, Records records, std::optional<sandbox::Backend> backend, std::string root,
           Listener listener);

  // Before the first round: all but downloads run again, and their results replace those in the store.
  void distrust_cache() { distrusts_cache_ = true; }
  // Between rounds, once.
  void share(const remote::Config& sharing);
  // Waits for the uploads.
  remote::RemoteTraffic finish_sharing();

  // These throw Lost. `distrust_record` is for an action whose own output was lost.
  std::optional<Finished> look_up(ActionId id, bool distrust_record);
  Finished run(ActionId id);
  bool may_send(ActionId id);
  // Nullopt if it must run here after all.
  std::optional<Finished> send(ActionId id);

  // In microseconds: how long it last took, or else a guess from the size of its sources.
  uint64_t weight(ActionId id);
  uint64_t last_duration(ActionId id) { return journal_writer_.last_duration(graph_.action(id)).count(); }
  void order(sandbox::Control control);
  // Before the first round and after the last.
  void warm_up();
  void wind_down() { sandbox_.dismiss(); }
  void forget_views() { views_.forget(); }

  // When no thread is at work.
  const Records& records() const { return records_; }
  const base::FileStates& input_file_states() const { return input_file_states_; }
  // Whether every result so far could be used again.
  bool all_recorded() const { return all_recorded_; }

 private:
  struct Keyed;
  struct Attempt;

  // A build's line to other machines.
  struct Line {
    Line(const remote::Config& sharing, cache::Store& store,
         const std::function<void(const std::string&)>& warn)
        : sharing(sharing),
          remote(sharing.servers, store, warn),
          cache(remote, store),
          runner(remote, cache, store) {}

    remote::Config sharing;
    remote::Client remote;
    RemoteCache cache;
    RemoteRunner runner;
  };

  Keyed key(const Action& action);
  bool is_shared(const Action& action) const;
  std::optional<base::Digest> key_elsewhere(const Action& action, const Keyed& keyed) const;
  std::optional<Finished> look_in_store(const Action& action, const Keyed& keyed, const Record& last);
  std::optional<Finished> look_in_remote(const Action& action, const Keyed& keyed, bool whole);
  void require_inputs_here(const Keyed& keyed);
  std::optional<Finished> keep(ActionId id, const Keyed& keyed, Attempt made, Event::Kind how);
  void note(const Action& action, const Keyed& keyed, const base::Digest& key, const KeyInputs& key_inputs,
            const Ending& ending);
  std::optional<Attempt> attempt(const Action& action, Keyed& keyed, sandbox::Slot& slot,
                                 sandbox::Observing observing);
  void say_unobserved(const std::string& obstacle);
  const base::FileState* first_changed(const Attempt& attempt);
  bool publish(const Action& action, const Result& result);
  void record(const Action& action, const Keyed& keyed, std::shared_ptr<const Result> result,
              KeyInputs key_inputs);

  const Graph& graph_;
  cache::Store& store_;
  base::Snapshot& snapshot_;
  Publisher& publisher_;
  JournalWriter& journal_writer_;
  std::string root_;
  std::string location_;
  Listener listener_;
  Views views_;
  sandbox::Sandbox sandbox_;
  sandbox::Sandbox no_sandbox_;

  std::mutex mutex_;
  Records records_;
  base::FileStates input_file_states_;
  std::atomic<bool> all_recorded_ = true;
  std::atomic<bool> killed_ = false;
  std::once_flag said_unobserved_;
  bool unconfined_;
  bool distrusts_cache_ = false;
  std::unique_ptr<Line> line_;
  std::atomic<remote::Client*> remote_ = nullptr;  // for `order`, which comes from any thread at any time
};

}  // namespace engine
