// Carries events from the threads that work to the one that drives the build, so that no worker prints or
// waits for a terminal. Only a worker that streams a log faster than it is shown has to wait.
#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "engine/events.h"

namespace engine {

class EventQueue {
 public:
  explicit EventQueue(Listener listener) : listener_(std::move(listener)) {}

  // From any thread.
  void post(Event event);
  void wake();

  // For the driving thread. `wait` returns when there has been a `wake`, or an event that users should see at
  // once.
  void wait();
  void deliver();
  // Of the events that have not been delivered.
  void discard();

 private:
  Listener listener_;
  std::mutex mutex_;
  std::condition_variable woken_;
  std::condition_variable delivered_;
  size_t printed_ = 0;  // bytes of logs among the events
  bool is_woken_ = false;
  std::vector<Event> events_;
};

}  // namespace engine
