// Brings one action up to date: computes its first key, asks the caches, has a runner run it, and takes the
// result only if nothing that it read changed meanwhile.
#pragma once

#include <atomic>
#include <mutex>

#include "engine/discovery.h"
#include "engine/event_queue.h"
#include "engine/result_cache.h"

namespace engine {

struct RemoteSession;

struct Discovered : Discovery {
  std::shared_ptr<PreparedView> view;  // which its nodes lie in
  std::vector<const sandbox::Node*> read_by_makers;
  bool depends_on_location = false;
};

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
  // These also throw NotReady, for an action that has a discovery.
  std::optional<Discovered> discover(ActionId id);
  Finished run(ActionId id, unsigned threads, std::optional<Discovered> discovered);
  bool may_send(ActionId id);
  // Nullopt if it must run here after all.
  std::optional<Finished> send(ActionId id, std::optional<Discovered> discovered);

  // In microseconds: how long it last took, or else a guess from the size of its sources.
  uint64_t cost(ActionId id);
  uint64_t last_duration(ActionId id) { return results_.last_cost(graph_.action(id)).microseconds; }

  // In bytes, of an action whose policy has a guess: what it last needed and a margin, or else that guess.
  uint64_t memory(ActionId id);

  // From now on, an action that has failed, or a test whose result was not kept, ends the same way again
  // without running, if it is given the same.
  void repeat_unkept() { repeats_unkept_ = true; }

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
  Finished remember_unkept(const KeyedAction& keyed, Finished finished);
  Finished fail(const KeyedAction& keyed, KeyedExecution execution);
  bool replaces_remote_result(const Action& action) const;
  void note_verdict(const KeyedAction& keyed, bool is_kept);
  void say_stays_here(ActionId id, std::string why);

  // In executor_discovery.cc.
  std::optional<Execution> run_discovered(Runner& runner, const KeyedAction& keyed,
                                          std::optional<Discovered>& found);
  std::optional<Execution> run_changed(Runner& runner, const KeyedAction& keyed, const Discovered& found,
                                       const std::vector<std::string>& more_arguments);
  std::optional<bool> ends_alike(Runner& runner, const KeyedAction& keyed, const Discovered& found);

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
  std::map<std::pair<base::Digest, base::Digest>, Finished> unkept_;  // by first key and origin of the view
  bool repeats_unkept_ = false;
};

}  // namespace engine
