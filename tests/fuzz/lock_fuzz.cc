// tenon.lock, which people merge by hand.
#include "base/diagnostic.h"
#include "fuzz/target.h"
#include "project/sources/lock.h"

namespace tenon::fuzz {
namespace {

Samples samples() {
  const std::string commit(40, 'a');
  return {project::write_lock({{{"a"}, {"1.0", "https://example.org/a", "tag", "v1", commit, "h1:x"}},
                               {{"b", "a"}, {"", "é\t\"", "head", "", commit, "h1:y"}}})};
}

bool read(std::string_view bytes) {
  project::Lock lock;
  try {
    lock = project::parse_lock(bytes);
  } catch (const base::Error& error) {
    require(error.diagnostic().span.has_value(), "a refusal has a place");
    return false;
  }
  require(project::parse_lock(project::write_lock(lock)) == lock, "a lock is written as it was read");
  return true;
}

const bool added = add_target("lock", {samples, read});

}  // namespace
}  // namespace tenon::fuzz
