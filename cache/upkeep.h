// Work on the store as a whole: measuring, evicting and checking it. All of it is safe beside builds.
// Beside the store's own entries it covers git/<hex>/, the bare repository of a URL, which a fetch holds
// locked while it uses it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cache/store.h"

namespace cache {

struct Usage {
  uint64_t bytes = 0;
  uint64_t blobs = 0;
  uint64_t trees = 0;
  uint64_t results = 0;
  uint64_t repositories = 0;
};

Usage measure(Store& store);

struct Eviction {
  Usage removed;
  uint64_t bytes_left = 0;
};

// Removes what was least recently used until at most `limit` bytes are left, or all the rest is in use
// by another process. It also removes what killed processes left behind.
Eviction evict(Store& store, uint64_t limit);

struct Verification {
  Usage checked;
  std::vector<std::string> damaged;  // paths, which have been removed
};

Verification verify(Store& store);

}  // namespace cache
