// What /proc says of a step's processes. Any of them may end at any moment, and then has nothing to say.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <vector>

namespace sandbox {

struct ThreadStatus {
  bool lives = false;
  pid_t inner_id = 0;  // as the step sees it
  pid_t parent = 0;
  pid_t tracer = 0;
  // A bit for each signal, from signal 1.
  uint64_t handled = 0;
  uint64_t deliverable = 0;

  bool handles(int signal) const { return (handled >> (signal - 1) & 1) != 0; }
};

ThreadStatus status_of(pid_t thread);
// All threads of the thread's process.
std::vector<pid_t> threads_of(pid_t thread);
std::vector<pid_t> descendants_of(pid_t process);
// The links /proc/PID/fd/N of all that the descendants have open.
std::vector<std::string> open_files_below(pid_t process);

}  // namespace sandbox
