#include "sandbox/open_files.h"

#include <sys/resource.h>

#include <algorithm>
#include <climits>

namespace sandbox {
namespace {

rlimit current_limits() {
  rlimit limits{};
  getrlimit(RLIMIT_NOFILE, &limits);
  return limits;
}

}  // namespace

uint64_t usual_open_file_limit() {
  static const uint64_t first = current_limits().rlim_cur;
  return first;
}

void set_open_file_limit(uint64_t limit) {
  const rlimit limits{limit, current_limits().rlim_max};
  setrlimit(RLIMIT_NOFILE, &limits);
}

RaisedOpenFileLimit::RaisedOpenFileLimit() {
  set_open_file_limit(std::max<uint64_t>(usual_open_file_limit(), current_limits().rlim_max));
}

unsigned most_jobs() {
  // A job has its keeper's two sockets, a log, a listener and a root, and copies files.
  constexpr uint64_t for_each_job = 10;
  return static_cast<unsigned>(std::clamp<uint64_t>(current_limits().rlim_max / for_each_job, 1, UINT_MAX));
}

}  // namespace sandbox
