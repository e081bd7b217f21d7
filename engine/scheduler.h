// Brings goals up to date on several threads, each action after its producers.
//
// Looking up comes before running, so what must run is known early, and the longest paths start first. An
// action's key holds the digests of its inputs, not the file info that they were made again, so work stops
// where an output comes out the same.
#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <set>
#include <thread>
#include <vector>

#include "engine/executor.h"

namespace engine {

// Thrown by a round that `interrupt` cut short.
struct Interrupted : std::exception {
  const char* what() const noexcept override { return "interrupted"; }
};

// Thrown when a step that planning needs has failed. It has been reported like any other.
struct StepFailed : std::exception {
  const char* what() const noexcept override { return "a step failed"; }
};

class Scheduler {
 public:
  Scheduler(Graph& graph, Executor& executor, unsigned jobs, bool keep_going, Listener listener)
      : graph_(graph),
        executor_(executor),
        jobs_(jobs),
        keep_going_(keep_going),
        listener_(std::move(listener)) {}

  // Between rounds. Waiting for another machine takes no processor, so it has limits of its own.
  void widen(unsigned look_ups, unsigned remote_jobs);

  // Whether every goal succeeded. An error that is no action's own, such as a full disk, is thrown.
  bool build(const std::vector<ActionId>& goals);
  // Between rounds, for an action whose output the store has lost. Throws StepFailed.
  void build_again(ActionId id);
  // From any thread: nothing more starts.
  void interrupt();

 private:
  enum class Stage : uint8_t { Unneeded, Pending, Done, Failed };

  struct Queue {
    std::set<std::pair<int64_t, ActionId>> waiting;
    unsigned active = 0;
    unsigned limit = 0;

    size_t ready() const { return std::min<size_t>(waiting.size(), limit - active); }
  };

  struct Task {
    Stage stage = Stage::Unneeded;
    uint32_t waiting_for = 0;
    uint32_t times_lost = 0;
    bool started = false;
    std::optional<uint64_t> tail;
    std::vector<ActionId> waiters;
  };

  Task& task(ActionId id) { return tasks_[static_cast<size_t>(id)]; }
  void need(ActionId goal);
  void wait_for(ActionId id, ActionId producer);
  void look_up_soon(ActionId id) { to_look_up_.waiting.emplace(++turns_, id); }
  uint64_t tail_of(ActionId id);
  Queue* next_queue();
  void work();
  void step(Queue& queue, std::unique_lock<std::mutex>& lock);
  void finish(ActionId id, const Finished& finished);
  void reopen(ActionId id);
  void rewind(ActionId id, const std::vector<ActionId>& producers);
  void wake();

  Graph& graph_;
  Executor& executor_;
  unsigned jobs_;
  bool keep_going_;
  Listener listener_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Task> tasks_;
  Queue to_look_up_{.limit = jobs_};
  Queue to_send_;
  Queue to_run_{.limit = jobs_};
  int64_t turns_ = 0;
  unsigned most_threads_ = jobs_;
  std::vector<std::thread> threads_;
  unsigned busy_ = 0;
  bool stopping_ = false;
  bool interrupted_ = false;
  std::exception_ptr error_;
};

}  // namespace engine
