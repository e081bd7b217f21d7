// Threads for work that mostly waits for the network.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>

namespace remote {

// Starts threads as they are needed. They end with the process, so a pool is never destroyed.
class ThreadPool {
 public:
  explicit ThreadPool(size_t most_threads) : most_threads_(most_threads) {}

  // The task must not throw.
  void add(std::function<void()> task);
  void wait_until_idle();

 private:
  [[noreturn]] void work();

  size_t most_threads_;
  std::mutex mutex_;
  std::condition_variable has_task_;
  std::condition_variable is_idle_;
  std::deque<std::function<void()>> tasks_;
  size_t threads_ = 0;
  size_t unfinished_ = 0;
};

// Runs `task` for each number below `count`, several at a time. The first exception ends it, and is rethrown.
void in_parallel(size_t count, const std::function<void(size_t)>& task);

}  // namespace remote
