// Brings one action up to date: computes its first key, asks the caches, has a runner run it, and takes the
// result only if nothing that it read changed meanwhile.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/event_queue.h"
#include "engine/result_cache.h"

namespace engine {

struct RemoteSession;

// Safe for several threads. An action's producers have their results before it is given here.
class Executor {
 public:
  // With `distrusts_cache`, all but downloads run again, and their results replace those in the store.
  Executor(const Graph& graph, cache::Store& store, Views& views, ResultCache& results, Runner& runner,
           EventQueue& events, bool distrusts_cache)
      : graph_(graph),
        store_(store),
        views_(views),
        results_(results),
        runner_(runner),
        events_(events),
        distrusts_cache_(distrusts_cache) {}

  // Before any action is looked up.
  void set_remote(RemoteSession& remote) { remote_ = &remote; }

  // These throw Lost. `was_lost` says that the store has lost this action's own output.
  std::optional<Finished> look_up(ActionId id, bool was_lost);
  Finished run(ActionId id, unsigned threads);
  bool may_send(ActionId id);
  // Nullopt if it must run here after all.
  std::optional<Finished> send(ActionId id);

  // In microseconds: how long it last took, or else a guess from the size of its sources.
  uint64_t cost(ActionId id);
  uint64_t last_duration(ActionId id) { return results_.last_duration(graph_.action(id)).count(); }

  // In bytes, of an action whose policy has a guess: what it last needed and a margin, or else that guess.
  uint64_t memory(ActionId id);

  void forget_views() { views_.forget(); }
  // From any thread, at any time.
  void control(sandbox::Control order);

  // When no thread is at work: what the build rested on, beyond the files in the records.
  const base::FileStates& unrecorded_files() const { return unrecorded_files_; }

 private:
  RemoteSession* remote_executor() const;
  KeyedAction key(const Action& action, std::string runner_identity);
  void require_inputs_here(const KeyedAction& keyed);
  const base::FileState* first_changed(const KeyedExecution& execution);
  void remember_files(const KeyedAction& keyed, const KeyedExecution& execution);
  Finished fail(const KeyedAction& keyed, KeyedExecution execution);
  bool replaces_remote_result(const Action& action) const;
  void note_verdict(const Action& action, bool is_kept);
  void say_stays_here(ActionId id, std::string why);

  const Graph& graph_;
  cache::Store& store_;
  Views& views_;
  ResultCache& results_;
  Runner& runner_;
  EventQueue& events_;
  bool distrusts_cache_;
  std::atomic<RemoteSession*> remote_ = nullptr;
  std::atomic<bool> killed_ = false;

  std::mutex mutex_;
  base::FileStates unrecorded_files_;
};

}  // namespace engine
