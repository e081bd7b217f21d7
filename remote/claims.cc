#include "remote/claims.h"

#include <numeric>

namespace remote {

bool Claims::ensure(const std::vector<base::Digest>& digests, const Work& work) {
  std::vector<size_t> open(digests.size());
  std::iota(open.begin(), open.end(), 0);
  while (!open.empty()) {
    std::vector<size_t> taken;
    {
      std::unique_lock lock(mutex_);
      std::erase_if(open, [&](size_t at) {
        const auto [stage, is_new] = stages_.try_emplace(digests[at], Stage::Taken);
        if (is_new) taken.push_back(at);
        return is_new || stage->second == Stage::Done;
      });
      // A thread waits only while it holds nothing, so no two can wait for each other.
      if (taken.empty() && !open.empty()) released_.wait(lock);
    }
    if (taken.empty()) continue;
    bool done = false;
    try {
      done = work(taken);
    } catch (...) {
      release(digests, taken, false);
      throw;
    }
    release(digests, taken, done);
    if (!done) return false;
  }
  return true;
}

void Claims::release(const std::vector<base::Digest>& digests, const std::vector<size_t>& taken, bool done) {
  const std::lock_guard lock(mutex_);
  for (const size_t at : taken) {
    if (done) {
      stages_[digests[at]] = Stage::Done;
    } else {
      stages_.erase(digests[at]);
    }
  }
  released_.notify_all();
}

void Claims::forget(const base::Digest& digest) {
  const std::lock_guard lock(mutex_);
  const auto found = stages_.find(digest);
  if (found != stages_.end() && found->second == Stage::Done) stages_.erase(found);
}

void Claims::forget_all() {
  const std::lock_guard lock(mutex_);
  std::erase_if(stages_, [](const auto& entry) { return entry.second == Stage::Done; });
}

}  // namespace remote
