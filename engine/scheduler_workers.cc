// An action's way through the queues (look up, then send or run), and the threads that serve them.
#include <algorithm>
#include <utility>

#include "engine/memory.h"
#include "engine/scheduler.h"

namespace engine {

Scheduler::~Scheduler() {
  {
    const std::lock_guard lock(mutex_);
    is_closing_ = true;
  }
  has_work_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Scheduler::set_remote_limits(unsigned look_ups, unsigned remote_jobs) {
  const std::lock_guard lock(mutex_);
  to_look_up_.limit = std::max(look_ups, jobs_);
  to_send_.limit = remote_jobs;
  most_workers_ = to_look_up_.limit + remote_jobs + jobs_;
}

void Scheduler::enqueue(ActionId id, std::set<Rank>& queue) {
  ActionTask& action = task(id);
  action.queued_in = &queue;
  queue.insert({!action.blocks_planning, action.order, id});
}

ActionId Scheduler::dequeue(std::set<Rank>& queue) {
  const ActionId id = queue.extract(queue.begin()).value().id;
  task(id).queued_in = nullptr;
  return id;
}

void Scheduler::look_up_soon(ActionId id) {
  task(id).order = ++turns_;
  enqueue(id, to_look_up_.waiting);
}

void Scheduler::run_soon(ActionId id) {
  const Pool* pool = task(id).pool;
  if (pool == nullptr) return enqueue(id, to_run_.waiting);
  enqueue(id, pools_[pool].delayed);
  admit(*pool);
}

void Scheduler::admit(const Pool& pool) {
  PoolState& state = pools_[&pool];
  while (!state.delayed.empty()) {
    const uint64_t weight = task(state.delayed.begin()->id).weight;
    if (state.used > 0 && state.used + weight > pool.capacity) return;
    state.used += weight;
    enqueue(dequeue(state.delayed), to_run_.waiting);
  }
}

// Without the lock. The rest of the memory is for the actions that are not weighed.
const Pool& Scheduler::memory_pool() {
  std::call_once(memory_measured_,
                 [this] { memory_.capacity = memory_limit_ ? *memory_limit_ : available_memory() / 4 * 3; });
  return memory_;
}

// For an action that has just taken a job. It cannot give jobs back, so it leaves a share for each of its
// like that may run beside it.
unsigned Scheduler::threads_for(ActionId id) {
  if (graph_.action(id).policy.threads_option.empty()) return 1;
  const auto shares_jobs = [&](ActionId other) {
    const ActionTask& waiting = task(other);
    return other != id && (waiting.pool == nullptr || waiting.queued_in != &pools_[waiting.pool].delayed);
  };
  const auto sharers = static_cast<unsigned>(1 + std::ranges::count_if(threaded_, shares_jobs));
  return std::min((jobs_ + sharers - 1) / sharers, 1 + jobs_ - to_run_.active);
}

// How long the longest chain of actions that wait for it last took.
uint64_t Scheduler::tail_of(ActionId id) {
  if (const std::optional<uint64_t> known = task(id).tail) return *known;
  uint64_t tail = 0;
  for (const NodeId& node : task(id).waiters) {
    if (const auto* waiter = std::get_if<ActionId>(&node))
      tail = std::max(tail, executor_.last_duration(*waiter) + tail_of(*waiter));
  }
  task(id).tail = tail;
  return tail;
}

Scheduler::Queue* Scheduler::next_queue() {
  if (stop_ == Stop::Everything) return nullptr;
  for (Queue* queue : {&to_look_up_, &to_send_, &to_run_}) {
    if (queue->waiting.empty() || queue->active == queue->limit) continue;
    if (stop_ == Stop::Nothing || !queue->waiting.begin()->can_wait) return queue;
  }
  return nullptr;
}

// Each worker that takes an action wakes the next, so threads start only as work allows.
void Scheduler::wake_worker() {
  if (next_queue() == nullptr) return;
  if (busy_ < workers_.size()) {
    has_work_.notify_one();
  } else if (workers_.size() < most_workers_) {
    workers_.emplace_back([this] { work(); });
  }
}

void Scheduler::work() {
  std::unique_lock lock(mutex_);
  while (!is_closing_) {
    Queue* queue = next_queue();
    if (queue == nullptr) {
      if (busy_ == 0) events_.wake();
      has_work_.wait(lock);
      continue;
    }
    ++busy_;
    ++queue->active;
    try {
      step(*queue, lock);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      stop_for(std::current_exception());
    }
    --queue->active;
    --busy_;
  }
}

// Without the lock. Nullopt if an action that was sent must run here after all.
std::optional<Finished> Scheduler::start(ActionId id, bool runs_here, unsigned threads) {
  std::optional<Discovered> discovered = executor_.discover(id);
  {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(task(id).started, true)) events_.post({Event::Kind::Started, id});
  }
  if (runs_here) return executor_.run(id, threads, std::move(discovered));
  return executor_.send(id, std::move(discovered));
}

void Scheduler::step(Queue& queue, std::unique_lock<std::mutex>& lock) {
  const ActionId id = dequeue(queue.waiting);
  const bool looks_up = &queue == &to_look_up_;
  const bool runs_here = &queue == &to_run_;

  const bool was_lost = task(id).times_lost > 0;
  const unsigned threads = runs_here ? threads_for(id) : 1;
  queue.active += threads - 1;
  wake_worker();
  lock.unlock();

  std::optional<Finished> finished;
  std::vector<ActionId> lost;
  std::optional<NodeIds> missing;
  uint64_t cost = 0;
  bool is_sent = false;
  const Policy& policy = graph_.action(id).policy;
  const Pool* pool = policy.pool.get();
  uint64_t weight = policy.pool_weight;
  try {
    finished = looks_up ? executor_.look_up(id, was_lost) : start(id, runs_here, threads);
    if (looks_up && !finished) {
      cost = executor_.cost(id);
      is_sent = executor_.may_send(id);
      if (policy.memory) {
        pool = &memory_pool();
        weight = executor_.memory(id);
      }
    }
  } catch (Lost& loss) {
    lost = std::move(loss.producers);
  } catch (NotReady& discovery) {
    missing = std::move(discovery.nodes);
  }

  lock.lock();
  queue.active -= threads - 1;
  if (runs_here && task(id).pool != nullptr) {
    pools_[task(id).pool].used -= task(id).weight;
    admit(*task(id).pool);
  }
  if (!lost.empty()) return rewind(id, lost);
  if (missing) {
    task(id).resumes_in = &queue;
    return wait_for_all(id, *missing);
  }
  if (finished) return finish(id, *finished);
  if (looks_up) {
    // Near costs count as equal, so that neighbours, which share a view, stay together.
    constexpr uint64_t near_microseconds = 50'000;
    task(id).order = -static_cast<int64_t>(cost / near_microseconds + tail_of(id) / near_microseconds);
    task(id).pool = pool;
    task(id).weight = weight;
    events_.post({Event::Kind::Missed, id});
  }
  if (is_sent) {
    enqueue(id, to_send_.waiting);
  } else {
    run_soon(id);
  }
}

void Scheduler::finish(ActionId id, const Finished& finished) {
  ActionTask& action = task(id);
  threaded_.erase(id);
  if (finished.how != Event::Kind::Failed) {
    graph_.set_result(id, finished.result);
    if (action.times_lost > 0) executor_.forget_views();
    events_.post({finished.how, id, finished.result});
    return mark_done(id);
  }
  action.stage = Stage::Failed;
  ++failures_;
  events_.post({interrupted_ ? Event::Kind::Interrupted : finished.how, id, finished.result});
  const bool stops_build = graph_.action(id).policy.stops_build;
  if (keep_going_ || (!stops_build && !action.blocks_planning)) return;
  stop_ = std::max(stop_, stops_build && action.blocks_planning ? Stop::Everything : Stop::AllButPlanning);
}

}  // namespace engine
