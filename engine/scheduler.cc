#include "engine/scheduler.h"

#include <algorithm>
#include <bit>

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
    if (task(id).waiting_for == 0) to_look_up_.push_back(id);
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

// Called by a busy thread that leaves work in the queues.
void Scheduler::wake() {
  const size_t queued = to_look_up_.size() + to_run_.size();
  if (queued == 0 || stopping_) return;
  if (busy_ <= threads_.size()) {
    changed_.notify_one();
  } else if (threads_.size() + 1 < jobs_) {
    threads_.emplace_back([this] { work(); });
  }
}

void Scheduler::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    if (!stopping_ && (!to_look_up_.empty() || !to_run_.empty())) {
      ++busy_;
      try {
        step(lock);
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!error_) error_ = std::current_exception();
        stopping_ = true;
      }
      --busy_;
    } else if (busy_ > 0) {
      changed_.wait(lock);
    } else {
      changed_.notify_all();
      return;
    }
  }
}

void Scheduler::step(std::unique_lock<std::mutex>& lock) {
  const bool running = to_look_up_.empty();
  const ActionId id = running ? to_run_.begin()->second : to_look_up_.front();
  if (running) {
    to_run_.erase(to_run_.begin());
    listener_({Event::Kind::Started, id});
  } else {
    to_look_up_.pop_front();
  }
  const bool was_lost = task(id).times_lost > 0;
  wake();
  lock.unlock();
  try {
    const std::optional<Finished> finished = running ? executor_.run(id) : executor_.look_up(id, was_lost);
    const uint64_t weight = finished ? 0 : executor_.weight(id);
    lock.lock();
    if (finished) {
      finish(id, *finished);
      return;
    }
    // Near weights count as equal, so that neighbours, which share a view, stay together.
    constexpr uint64_t small = 4096;
    to_run_.emplace(-static_cast<int>(std::bit_width(weight / small)), id);
    listener_({Event::Kind::Missed, id});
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
    if (--task(waiter).waiting_for == 0) to_look_up_.push_back(waiter);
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
  to_look_up_.push_back(id);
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
