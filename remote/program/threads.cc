#include "remote/program/threads.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace remote {

void ThreadPool::add(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (++unfinished_ > threads_ && threads_ < most_threads_) {
    ++threads_;
    std::thread([this] { work(); }).detach();
  }
  lock.unlock();
  has_task_.notify_one();
}

void ThreadPool::wait_until_idle() {
  std::unique_lock lock(mutex_);
  is_idle_.wait(lock, [&] { return unfinished_ == 0; });
}

void ThreadPool::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_task_.wait(lock, [&] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
    if (--unfinished_ == 0) is_idle_.notify_all();
  }
}

void in_parallel(size_t count, const std::function<void(size_t)>& task) {
  constexpr size_t width = 16;
  std::atomic<size_t> next = 0;
  std::once_flag failed;
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (size_t at = next++; at < count; at = next++) task(at);
    } catch (...) {
      std::call_once(failed, [&] { failure = std::current_exception(); });
      next = count;
    }
  };
  {
    std::vector<std::jthread> others;
    for (size_t started = 1; started < std::min(count, width); ++started) others.emplace_back(work);
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace remote
