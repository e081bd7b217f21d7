// Finds and keeps results in three tiers: the last build's records, the store, and a remote cache. A result
// that leaves here has its outputs published, and is in the journal and among the records for the state file.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/events.h"
#include "engine/journal_writer.h"
#include "engine/remote_cache.h"
#include "engine/runner.h"
#include "engine/state.h"

namespace engine {

struct Finished {
  Event::Kind how;
  std::shared_ptr<const Result> result;
};

// An execution with the second key of what it read.
struct KeyedExecution : Execution {
  PathSet paths;
  KeyInputs key_inputs;

  // Whether the key covers all that the command read.
  bool has_true_key() const { return observation.complete && !observation.contradicts_view; }
  bool can_be_kept(const Action& action) const {
    return action.policy.cacheable && is_repeatable && has_true_key();
  }
};

// Safe for several threads. What returns nullopt found nothing, or lost an output on the way.
class ResultCache {
 public:
  // `location` says where the project lies, for results that depend on that.
  ResultCache(cache::Store& store, Publisher& publisher, JournalWriter& journal, const State& state,
              std::string location)
      : store_(store),
        publisher_(publisher),
        journal_(journal),
        location_(std::move(location)),
        state_(state) {}

  // Before any action is looked up.
  void set_remote(RemoteCache& remote, bool uploads);
  bool is_shared(const Action& action) const;

  // `was_lost` is for an action whose own output has left the store, so that its record is no use.
  std::optional<Finished> find_here(const KeyedAction& keyed, bool was_lost);
  std::optional<Finished> find_remotely(const KeyedAction& keyed, bool was_lost);

  KeyedExecution with_second_key(const KeyedAction& keyed, Execution execution) const;
  // The store's result under the same key, if it has other outputs.
  std::optional<Result> contradiction(const Action& action, const Result& result);
  std::optional<Finished> keep(const KeyedAction& keyed, KeyedExecution execution, Event::Kind how);
  // Only the journal keeps a failure.
  void note_failure(const KeyedAction& keyed, const KeyedExecution& execution);

  // Whether the action has a record, and none of the files in it is known to have changed since.
  bool is_current(const Action& action);

  LastCost last_cost(const Action& action) { return journal_.last_cost(action); }

  // When no thread is at work.
  const Records& records() const { return records_; }
  // Whether every result so far could be used again.
  bool all_recorded() const { return all_recorded_; }

 private:
  void store_known_output(const KeyedAction& keyed);
  bool has_report(const Action& action, const Result& result) const;
  std::optional<Finished> find_in_store(const KeyedAction& keyed, const LastRecord& last);
  LastRecord last_record(const Action& action);
  void record(const KeyedAction& keyed, std::shared_ptr<const Result> result, KeyInputs key_inputs);

  cache::Store& store_;
  Publisher& publisher_;
  JournalWriter& journal_;
  std::string location_;
  const State& state_;
  RemoteCache* remote_ = nullptr;
  bool uploads_ = false;

  std::mutex mutex_;
  Records records_;
  std::atomic<bool> all_recorded_ = true;
};

}  // namespace engine
