#include "engine/action_cache.h"

#include <algorithm>

namespace engine {
namespace {

base::Digest invalidation_key(const base::Digest& first) {
  return base::Digest::of(base::Writer().text("invalidated").digest(first).bytes());
}

base::Digest last_invalidation_key() { return base::Digest::of("the last invalidation"); }

}  // namespace

bool is_invalidated(cache::Store& store, const base::Digest& first) {
  return store.read_record(invalidation_key(first)) == "yes";
}

void set_invalidated(cache::Store& store, const base::Digest& first, bool invalidated) {
  if (is_invalidated(store, first) == invalidated) return;
  store.put_record(invalidation_key(first), invalidated ? "yes" : "no");
  if (invalidated) store.put_record(last_invalidation_key(), first.hex());
}

std::string last_invalidation_path(const cache::Store& store) {
  return store.record_path(last_invalidation_key());
}

std::vector<base::Digest> known_path_sets(cache::Store& store, const base::Digest& first) {
  const std::string bytes = store.read_record(first).value_or("");
  base::Reader reader(bytes);
  std::vector<base::Digest> digests(bytes.size() / sizeof(base::Digest));
  for (base::Digest& digest : digests) digest = reader.digest();
  return digests;
}

std::optional<PathSet> load_path_set(cache::Store& store, const base::Digest& digest) {
  try {
    return PathSet::decode(store.read_blob(digest).value_or(""));
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

std::optional<Result> load_result(cache::Store& store, const Action& action, const base::Digest& second) {
  const std::optional<std::string> bytes = store.read_record(second);
  if (!bytes) return std::nullopt;
  try {
    base::Reader reader(*bytes);
    Result result = decode_result(reader);
    if (result.outputs.size() != action.outputs.size()) return std::nullopt;
    bool whole = true;
    for (size_t i = 0; i < result.outputs.size(); ++i) {
      const base::Digest& digest = result.outputs[i].digest;
      whole =
          (action.outputs[i].is_folder ? store.pin_tree(digest) != nullptr : store.has_blob(digest)) && whole;
    }
    return whole ? std::optional(std::move(result)) : std::nullopt;
  } catch (const base::Malformed&) {
    return std::nullopt;
  }
}

void store_result(cache::Store& store, const base::Digest& first, const Result& result) {
  base::Writer record;
  encode(result, record);
  store.put_record(result.key, record.bytes());

  // Two processes may each drop the other's path set here, which costs a miss and no more.
  constexpr size_t most_path_sets = 8;
  std::vector<base::Digest> known = known_path_sets(store, first);
  if (!known.empty() && known.front() == result.path_set) return;
  std::erase(known, result.path_set);
  known.resize(std::min(known.size(), most_path_sets - 1));
  base::Writer list;
  list.digest(result.path_set);
  for (const base::Digest& digest : known) list.digest(digest);
  store.put_record(first, list.bytes());
}

}  // namespace engine
