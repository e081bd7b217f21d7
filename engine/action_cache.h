// The action cache on this machine: results in the store, under their two keys (see keys.h). A damaged or
// incomplete entry reads as a miss.
//
//   first key    the digests of up to eight path sets, 32 bytes each, the latest first
//   second key   a Result, as result.h encodes it
//
// Each path set is a blob, as keys.h encodes it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/store.h"
#include "engine/keys.h"

namespace engine {

// The digests of the path sets recorded under a first key, the latest first.
std::vector<base::Digest> known_path_sets(cache::Store& store, const base::Digest& first);
std::optional<PathSet> load_path_set(cache::Store& store, const base::Digest& digest);

// Nullopt unless the store also has each of its outputs, whole.
std::optional<Result> load_result(cache::Store& store, const Action& action, const base::Digest& second);

// Its outputs and its path set are in the store already, so what is found is never partial.
void store_result(cache::Store& store, const base::Digest& first, const Result& result);

// Whether a run with this first key has lately not ended as the caches say. A remote cache or another
// checkout's state file cannot be made to forget, so the store says that they are wrong.
bool is_invalidated(cache::Store& store, const base::Digest& first);
void set_invalidated(cache::Store& store, const base::Digest& first, bool invalidated);
// A file that each invalidation replaces. A state file that answers for programs rests on it.
std::string last_invalidation_path(const cache::Store& store);

}  // namespace engine
