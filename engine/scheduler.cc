#include "engine/scheduler.h"

#include <algorithm>

namespace engine {

void Scheduler::need(ActionId goal) {
  std::vector<ActionId> needed;
  const auto add = [&](ActionId id) {
    if (task(id).stage != Stage::Unneeded) return;
    task(id).stage = Stage::Pending;
    needed.push_back(id);
    listener_({Event::Kind::Needed, id});
  };
  add(goal);
  for (size_t next = 0; next < needed.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const ActionId id = needed[next];
    for (const ActionId producer : producers_of(graph_.action(id))) {
      add(producer);
      wait_for(id, producer);
    }
    if (task(id).waiting_for == 0) look_up_soon(id);
  }
}

void Scheduler::wait_for(ActionId id, ActionId producer) {
  if (task(producer).stage == Stage::Done) return;
  task(producer).waiters.push_back(id);
  ++task(id).waiting_for;
}

bool Scheduler::build(const std::vector<ActionId>& goals) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.resize(graph_.size());
    for (const ActionId goal : goals) need(goal);
  }
  work();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  const std::lock_guard lock(mutex_);
  if (interrupted_) throw Interrupted();
  if (error_) std::rethrow_exception(error_);
  return std::ranges::all_of(goals, [&](ActionId goal) { return task(goal).stage == Stage::Done; });
}

void Scheduler::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = stopping_ = true;
}

void Scheduler::widen(unsigned look_ups, unsigned remote_jobs) {
  const std::lock_guard lock(mutex_);
  to_look_up_.limit = std::max(look_ups, jobs_);
  to_send_.limit = remote_jobs;
  most_threads_ = to_look_up_.limit + remote_jobs + jobs_;
}

// How long the longest chain of actions that wait for it last took.
uint64_t Scheduler::tail_of(ActionId id) {
  if (const std::optional<uint64_t> known = task(id).tail) return *known;
  uint64_t tail = 0;
  for (const ActionId waiter : task(id).waiters)
    tail = std::max(tail, executor_.last_duration(waiter) + tail_of(waiter));
  task(id).tail = tail;
  return tail;
}

Scheduler::Queue* Scheduler::next_queue() {
  for (Queue* queue : {&to_look_up_, &to_send_, &to_run_}) {
    if (!stopping_ && queue->ready() > 0) return queue;
  }
  return nullptr;
}

// Called by a busy thread that may leave work in the queues.
void Scheduler::wake() {
  if (next_queue() == nullptr) return;
  if (busy_ <= threads_.size()) {
    changed_.notify_one();
  } else if (threads_.size() + 1 < most_threads_) {
    threads_.emplace_back([this] { work(); });
  }
}

void Scheduler::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (Queue* queue = next_queue()) {
      ++busy_;
      ++queue->active;
      try {
        step(*queue, lock);
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!error_) error_ = std::current_exception();
        stopping_ = true;
      }
      --queue->active;
      --busy_;
    } else if (busy_ > 0) {
      changed_.wait(lock);
    } else {
      changed_.notify_all();
      return;
    }
  }
}

void Scheduler::step(Queue& queue, std::unique_lock<std::mutex>& lock) {
  const auto [rank, id] = queue.waiting.extract(queue.waiting.begin()).value();
  const bool looks = &queue == &to_look_up_;
  if (!looks && !std::exchange(task(id).started, true)) listener_({Event::Kind::Started, id});
  const bool was_lost = task(id).times_lost > 0;
  wake();
  lock.unlock();
  try {
    const std::optional<Finished> finished = looks                 ? executor_.look_up(id, was_lost)
                                             : &queue == &to_send_ ? executor_.send(id)
                                                                   : executor_.run(id);
    const bool missed = looks && !finished;
    const uint64_t weight = missed ? executor_.weight(id) : 0;
    Queue& next = missed && executor_.may_send(id) ? to_send_ : to_run_;
    lock.lock();
    if (finished) {
      finish(id, *finished);
      return;
    }
    // Near weights count as equal, so that neighbours, which share a view, stay together.
    constexpr uint64_t near_microseconds = 50'000;
    next.waiting.emplace(
        missed ? -static_cast<int64_t>(weight / near_microseconds + tail_of(id) / near_microseconds) : rank,
        id);
    if (missed) listener_({Event::Kind::Missed, id});
  } catch (const Lost& lost) {
    lock.lock();
    rewind(id, lost.producers);
  }
}

void Scheduler::finish(ActionId id, const Finished& finished) {
  if (finished.how == Event::Kind::Failed) {
    task(id).stage = Stage::Failed;
    stopping_ |= graph_.action(id).policy.stops_build && !keep_going_;
    if (!interrupted_) listener_({finished.how, id, finished.result.get()});
    return;
  }
  graph_.set_result(id, finished.result);
  if (task(id).times_lost > 0) executor_.forget_views();
  task(id).stage = Stage::Done;
  for (const ActionId waiter : std::exchange(task(id).waiters, {})) {
    if (--task(waiter).waiting_for == 0) look_up_soon(waiter);
  }
  listener_({finished.how, id, finished.result.get()});
}

void Scheduler::reopen(ActionId id) {
  // Each job may notice the same loss a little later than the last.
  const uint32_t most_losses = 8 + jobs_;
  if (++task(id).times_lost > most_losses) {
    throw base::Error("ENV0003", "the cache keeps losing the output for '" + graph_.action(id).label + "'",
                      "stop whatever removes or changes its files, or set TENON_CACHE_DIR");
  }
  task(id).stage = Stage::Pending;
  task(id).started = false;
  look_up_soon(id);
  listener_({Event::Kind::Needed, id});
}

void Scheduler::rewind(ActionId id, const std::vector<ActionId>& producers) {
  for (const ActionId producer : producers) {
    if (task(producer).stage == Stage::Done) reopen(producer);
    wait_for(id, producer);
  }
}

void Scheduler::build_again(ActionId id) {
  {
    const std::lock_guard lock(mutex_);
    reopen(id);
  }
  if (!build({id})) throw StepFailed();
}

}  // namespace engine
