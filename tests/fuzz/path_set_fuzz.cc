// A path set may come from a remote cache.
#include "base/bytes.h"
#include "engine/keys.h"
#include "fuzz/target.h"

namespace tenon::fuzz {
namespace {

using engine::PathSet;

Samples samples() {
  return {PathSet{{{"/usr/bin/cc"}, {"src"}, {"src", true}, {"src/a.c"}, {"src/a.h"}}, true}.encode()};
}

bool read(std::string_view bytes) try {
  const PathSet set = PathSet::decode(bytes);
  require(PathSet::decode(set.encode()).paths == set.paths, "a path set is written as it was read");
  return true;
} catch (const base::Malformed&) {
  return false;
}

const bool added = add_target("path_set", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
