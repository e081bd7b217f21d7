// The limit on open files. Its usual soft value of 1,024 is too low for a build of many jobs, but programs
// that call select() rely on it, so what Tenon starts gets it back.
#pragma once

#include <cstdint>

namespace sandbox {

// The soft limit that this process started with.
uint64_t usual_open_file_limit();
void set_open_file_limit(uint64_t limit);

// While it lives, the soft limit is the hard one.
class RaisedOpenFileLimit {
 public:
  RaisedOpenFileLimit();
  RaisedOpenFileLimit(const RaisedOpenFileLimit&) = delete;
  RaisedOpenFileLimit& operator=(const RaisedOpenFileLimit&) = delete;
  ~RaisedOpenFileLimit() { set_open_file_limit(usual_open_file_limit()); }
};

// As many as the hard limit has room for.
unsigned most_jobs();

}  // namespace sandbox
