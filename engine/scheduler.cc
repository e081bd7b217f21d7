// What waits for what, and the loop of the driving thread.
#include "engine/scheduler.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "engine/engine.h"

namespace engine {
namespace {

std::string identity_of(const Action& action) {
  return base::Writer().text(action.name).texts(action.arguments).bytes();
}

}  // namespace

Scheduler::Task& Scheduler::task(NodeId node) {
  return std::visit([this](auto id) -> Task& { return task(id); }, node);
}

ActionId Scheduler::add(Action action) {
  if (calling_ != nullptr && !calling_->added_before.empty()) {
    const auto earlier = calling_->added_before.find(identity_of(action));
    if (earlier != calling_->added_before.end()) return earlier->second;
  }
  const std::lock_guard lock(mutex_);
  actions_.emplace_back();
  return graph_.add(std::move(action));
}

DynamicId Scheduler::add(NodeIds after, std::function<void()> function) {
  const std::lock_guard lock(mutex_);
  dynamics_.push_back({{}, std::move(after), std::move(function)});
  return static_cast<DynamicId>(dynamics_.size() - 1);
}

void Scheduler::add_saved(const std::vector<bool>& is_done) {
  const std::lock_guard lock(mutex_);
  actions_.resize(is_done.size());
  for (size_t id = 0; id < is_done.size(); ++id) {
    if (is_done[id]) actions_[id].stage = Stage::Done;
  }
}

void Scheduler::clear() {
  const std::lock_guard lock(mutex_);
  actions_.clear();
  dynamics_.clear();
  to_call_.clear();
  held_.clear();
  for (Queue* queue : {&to_look_up_, &to_send_, &to_run_}) queue->waiting.clear();
  pools_.clear();
  threaded_.clear();
  stop_ = interrupted_ ? Stop::Everything : Stop::Nothing;
  failures_ = 0;
  error_ = nullptr;
}

bool Scheduler::is_done(NodeId node) {
  const std::lock_guard lock(mutex_);
  return task(node).stage == Stage::Done;
}

void Scheduler::request(NodeId goal) {
  const std::lock_guard lock(mutex_);
  need(goal);
}

void Scheduler::need(NodeId goal) {
  NodeIds needed;
  const auto add = [&](NodeId node) {
    if (task(node).stage != Stage::Unneeded) return;
    task(node).stage = Stage::Pending;
    needed.push_back(node);
    if (const auto* id = std::get_if<ActionId>(&node)) events_.post({Event::Kind::Needed, *id});
  };
  add(goal);
  for (size_t next = 0; next < needed.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    const NodeId node = needed[next];
    const auto* id = std::get_if<ActionId>(&node);
    const auto wait_for_each = [&](const auto& producers) {
      for (const NodeId producer : producers) {
        add(producer);
        wait_for(node, producer);
      }
    };
    if (id != nullptr) {
      const Action& action = graph_.action(*id);
      if (!action.policy.threads_option.empty()) threaded_.insert(*id);
      wait_for_each(producers_of(action));
    } else {
      wait_for_each(task(std::get<DynamicId>(node)).after);
    }
    if (task(node).waiting_for > 0) continue;
    if (id != nullptr) {
      held_.push_back(*id);
    } else {
      make_ready(node);
    }
  }
}

void Scheduler::wait_for(NodeId waiter, NodeId producer) {
  if (task(producer).stage == Stage::Done) return;
  task(producer).waiters.push_back(waiter);
  ++task(waiter).waiting_for;
  const auto* action = std::get_if<ActionId>(&waiter);
  if (std::holds_alternative<ActionId>(producer) && (action == nullptr || task(*action).blocks_planning))
    prioritise(std::get<ActionId>(producer));
}

void Scheduler::wait_for_all(NodeId waiter, const NodeIds& missing) {
  for (const NodeId other : missing) {
    need(other);
    wait_for(waiter, other);
  }
  if (task(waiter).waiting_for == 0) make_ready(waiter);
}

void Scheduler::prioritise(ActionId id) {
  for (std::vector<ActionId> left{id}; !left.empty();) {
    const ActionId next = left.back();
    left.pop_back();
    ActionTask& urgent = task(next);
    if (urgent.stage == Stage::Done || std::exchange(urgent.blocks_planning, true)) continue;
    if (urgent.queued_in != nullptr) {
      urgent.queued_in->erase({true, urgent.order, next});
      enqueue(next, *urgent.queued_in);
    }
    base::append(left, producers_of(graph_.action(next)));
  }
}

void Scheduler::make_ready(NodeId node) {
  if (const auto* id = std::get_if<ActionId>(&node)) {
    Queue* queue = std::exchange(task(*id).resumes_in, nullptr);
    if (queue == &to_send_) return enqueue(*id, queue->waiting);
    return queue == nullptr ? look_up_soon(*id) : run_soon(*id);
  }
  to_call_.push_back(std::get<DynamicId>(node));
  events_.wake();
}

void Scheduler::mark_done(NodeId node) {
  task(node).stage = Stage::Done;
  for (const NodeId waiter : std::exchange(task(node).waiters, {})) {
    if (--task(waiter).waiting_for == 0) make_ready(waiter);
  }
}

void Scheduler::rewind(NodeId waiter, const std::vector<ActionId>& lost) {
  // Each job may notice the same loss a little later than the last.
  const uint32_t most_losses = 8 + jobs_;
  for (const ActionId id : lost) {
    ActionTask& producer = task(id);
    if (producer.stage == Stage::Done) {
      if (++producer.times_lost > most_losses) {
        throw base::Error("ENV0003",
                          "the cache keeps losing the output for '" + graph_.action(id).label + "'",
                          "stop whatever removes or changes its files, or set TENON_CACHE_DIR");
      }
      producer.stage = Stage::Pending;
      producer.started = false;
      look_up_soon(id);
      events_.post({Event::Kind::Needed, id});
    }
    wait_for(waiter, id);
  }
}

void Scheduler::call(DynamicId id, std::unique_lock<std::mutex>& lock) {
  DynamicTask& node = task(id);
  const size_t first_added = actions_.size();
  const auto end_call = [&] {
    calling_ = nullptr;
    lock.lock();
  };
  const auto prepare_next_call = [&] {
    end_call();
    for (size_t added = first_added; added < actions_.size(); ++added)
      node.added_before.emplace(identity_of(graph_.action(static_cast<ActionId>(added))),
                                static_cast<ActionId>(added));
  };
  calling_ = &node;
  lock.unlock();
  try {
    node.function();
    end_call();
    mark_done(id);
  } catch (const NotReady& missing) {
    prepare_next_call();
    wait_for_all(id, missing.nodes);
  } catch (const Lost& lost) {
    prepare_next_call();
    rewind(id, lost.producers);
  } catch (...) {
    end_call();
    throw;
  }
}

void Scheduler::stop_for(std::exception_ptr error) {
  if (!error_) error_ = std::move(error);
  stop_ = Stop::Everything;
}

bool Scheduler::build(const NodeIds& goals) {
  std::unique_lock lock(mutex_);
  const size_t failures_before = failures_;
  for (const NodeId goal : goals) need(goal);
  for (bool is_idle = false; !is_idle;) {
    try {
      const bool has_call = !to_call_.empty() && stop_ != Stop::Everything;
      if (has_call) {
        const DynamicId next = to_call_.front();
        to_call_.pop_front();
        call(next, lock);
      } else {
        for (const ActionId id : std::exchange(held_, {})) look_up_soon(id);
        wake_worker();
        is_idle = busy_ == 0 && next_queue() == nullptr;
      }
      lock.unlock();
      if (!has_call && !is_idle) events_.wait();
      events_.deliver();
      lock.lock();
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      stop_for(std::current_exception());
    }
  }
  if (interrupted_) throw Interrupted();
  if (error_) std::rethrow_exception(error_);
  const bool are_done =
      std::ranges::all_of(goals, [&](NodeId goal) { return task(goal).stage == Stage::Done; });
  if (!are_done && failures_ == 0) throw std::logic_error("dynamic nodes wait for each other");
  return are_done && failures_ == failures_before;
}

void Scheduler::interrupt() {
  const std::lock_guard lock(mutex_);
  interrupted_ = true;
  stop_ = Stop::Everything;
  events_.wake();
}

}  // namespace engine
