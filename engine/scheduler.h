// Brings nodes up to date, each after those that it needs, while more are added. It lives for the whole
// build.
//
// The thread that calls `build` drives: it calls the functions of dynamic nodes, one at a time, and delivers
// events. Worker threads look actions up and run them. The lock guards only the scheduler's own tables, and
// nothing is printed, read or run under it.
//
// Looking up comes before running, so what must run is known early. Actions that a dynamic node waits for
// start first, and then those on the longest paths. An action's key holds the digests of its inputs, not the
// fact that they were made again, so work stops where an output comes out the same.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <set>
#include <thread>

#include "engine/dynamic.h"
#include "engine/event_queue.h"
#include "engine/executor.h"

namespace engine {

// Only `interrupt` may be called from a thread other than the driving one.
class Scheduler {
 public:
  Scheduler(Graph& graph, Executor& executor, EventQueue& events, unsigned jobs, bool keep_going,
            std::optional<uint64_t> memory)
      : graph_(graph),
        executor_(executor),
        events_(events),
        jobs_(jobs),
        keep_going_(keep_going),
        memory_limit_(memory) {}
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  // Waiting for another machine takes no processor, so it has limits of its own.
  void set_remote_limits(unsigned look_ups, unsigned remote_jobs);

  // A node does nothing until a goal needs it.
  ActionId add(Action action);
  DynamicId add(NodeIds after, std::function<void()> function);
  bool is_done(NodeId node);
  // For the actions of a saved graph.
  void add_saved(const std::vector<bool>& is_done);
  // When nothing is at work: forgets every node and failure, since the graph has been cleared.
  void clear();

  // Adds a goal. Its actions start when no dynamic node is ready, so a fault in the plan shows before any of
  // them, unless the plan has to wait.
  void request(NodeId goal);

  // Works until nothing more can be done, and says whether these goals succeeded and no action failed. An
  // error that is no action's own, such as a full disk or a fault in the plan, is thrown.
  bool build(const NodeIds& goals);

  // From any thread: nothing more starts.
  void interrupt();

 private:
  enum class Stage : uint8_t { Unneeded, Pending, Done, Failed };

  // After a failure the plan is still completed, since editors and messages need it.
  enum class Stop : uint8_t { Nothing, AllButPlanning, Everything };

  // An action's place in a queue. The lowest rank starts first.
  struct Rank {
    bool can_wait = true;  // no dynamic node needs it
    int64_t order = 0;
    ActionId id{};

    auto operator<=>(const Rank&) const = default;
  };

  struct Queue {
    std::set<Rank> waiting;
    unsigned active = 0;
    unsigned limit = 0;
  };

  struct PoolState {
    std::set<Rank> delayed;
    uint64_t used = 0;
  };

  struct Task {
    Stage stage = Stage::Unneeded;
    uint32_t waiting_for = 0;
    NodeIds waiters;
  };

  struct ActionTask : Task {
    bool blocks_planning = false;
    bool started = false;
    uint32_t times_lost = 0;
    std::optional<uint64_t> tail;
    std::set<Rank>* queued_in = nullptr;
    Queue* resumes_in = nullptr;  // while its discovery waits
    int64_t order = 0;
    const Pool* pool = nullptr;
    uint64_t weight = 0;
  };

  struct DynamicTask : Task {
    NodeIds after;
    std::function<void()> function;
    base::TextMap<ActionId> added_before;  // by its earlier calls
  };

  ActionTask& task(ActionId id) { return actions_[static_cast<size_t>(id)]; }
  DynamicTask& task(DynamicId id) { return dynamics_[static_cast<size_t>(id)]; }
  Task& task(NodeId node);

  // The graph's edges, in scheduler.cc.
  void need(NodeId goal);
  void wait_for(NodeId waiter, NodeId producer);
  void wait_for_all(NodeId waiter, const NodeIds& missing);
  void prioritise(ActionId id);
  void make_ready(NodeId node);
  void mark_done(NodeId node);
  void rewind(NodeId waiter, const std::vector<ActionId>& lost);
  void call(DynamicId id, std::unique_lock<std::mutex>& lock);
  void stop_for(std::exception_ptr error);

  // The queues and the workers, in scheduler_workers.cc.
  void enqueue(ActionId id, std::set<Rank>& queue);
  ActionId dequeue(std::set<Rank>& queue);
  void look_up_soon(ActionId id);
  void run_soon(ActionId id);
  void admit(const Pool& pool);
  const Pool& memory_pool();
  unsigned threads_for(ActionId id);
  uint64_t tail_of(ActionId id);
  Queue* next_queue();
  void wake_worker();
  void work();
  std::optional<Finished> start(ActionId id, bool runs_here, unsigned threads);
  void step(Queue& queue, std::unique_lock<std::mutex>& lock);
  void finish(ActionId id, const Finished& finished);

  Graph& graph_;
  Executor& executor_;
  EventQueue& events_;
  unsigned jobs_;
  bool keep_going_;
  DynamicTask* calling_ = nullptr;
  std::optional<uint64_t> memory_limit_;
  std::once_flag memory_measured_;
  Pool memory_;

  std::mutex mutex_;
  std::deque<ActionTask> actions_;
  std::deque<DynamicTask> dynamics_;
  std::deque<DynamicId> to_call_;
  std::vector<ActionId> held_;  // ready actions, held back while a dynamic node is ready
  Queue to_look_up_{.limit = jobs_};
  Queue to_send_;
  Queue to_run_{.limit = jobs_};
  std::map<const Pool*, PoolState> pools_;
  std::set<ActionId> threaded_;  // needed and not finished, with a Policy::threads_option
  int64_t turns_ = 0;

  std::condition_variable has_work_;
  unsigned most_workers_ = jobs_;
  std::vector<std::thread> workers_;
  unsigned busy_ = 0;
  bool is_closing_ = false;

  Stop stop_ = Stop::Nothing;
  size_t failures_ = 0;
  bool interrupted_ = false;
  std::exception_ptr error_;
};

}  // namespace engine
