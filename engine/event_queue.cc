#include "engine/event_queue.h"

#include <utility>

namespace engine {
namespace {

// These come by the thousand within milliseconds, and another event or the end of the build soon follows.
bool can_wait(Event::Kind kind) {
  using Kind = Event::Kind;
  return kind == Kind::Needed || kind == Kind::Missed || kind == Kind::UpToDate || kind == Kind::Cached;
}

}  // namespace

void EventQueue::post(Event event) {
  const bool is_urgent = !can_wait(event.kind);
  event.time = std::chrono::steady_clock::now();
  {
    std::unique_lock lock(mutex_);
    if (event.kind == Event::Kind::Printed) {
      constexpr size_t most_bytes = size_t{1} << 20;
      delivered_.wait(lock, [this] { return printed_ < most_bytes; });
      printed_ += event.text.size();
    }
    events_.push_back(std::move(event));
  }
  if (is_urgent) wake();
}

void EventQueue::wake() {
  {
    const std::lock_guard lock(mutex_);
    is_woken_ = true;
  }
  woken_.notify_one();
}

void EventQueue::wait() {
  std::unique_lock lock(mutex_);
  woken_.wait(lock, [this] { return is_woken_; });
  is_woken_ = false;
}

void EventQueue::discard() {
  const std::lock_guard lock(mutex_);
  events_.clear();
}

void EventQueue::deliver() {
  std::vector<Event> events;
  {
    const std::lock_guard lock(mutex_);
    events.swap(events_);
    if (std::exchange(printed_, 0) > 0) delivered_.notify_all();
  }
  for (const Event& event : events) listener_(event);
}

}  // namespace engine
