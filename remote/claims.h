// Lets many threads need the same blobs while each blob is moved once.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

#include "base/digest.h"

namespace remote {

class Claims {
 public:
  // Gets positions in the list of digests, and says whether it dealt with them all. It may throw.
  using Work = std::function<bool(const std::vector<size_t>&)>;

  // Does the work for the digests that nobody has taken, and waits for the others.
  // What another thread fails at is tried again by this one.
  bool ensure(const std::vector<base::Digest>& digests, const Work& work);

  // What was done has to be done again.
  void forget(const base::Digest& digest);
  void forget_all();

 private:
  enum class Stage : uint8_t { Taken, Done };

  void release(const std::vector<base::Digest>& digests, const std::vector<size_t>& taken, bool done);

  std::mutex mutex_;
  std::condition_variable released_;
  std::map<base::Digest, Stage> stages_;
};

}  // namespace remote
