// Does with ptrace the two things that an answer to a trapped call cannot: it restarts a call that a signal
// interrupted, and it gives a call other paths.
//
// A thread is traced only for as long as that needs, since being traced costs time and shuts out debuggers
// and LeakSanitizer. The kernel takes requests from the tracing thread alone, and that thread must wait in
// waitpid, so the tracer has one of its own. It starts at the first request, and most steps make none.
#pragma once

#include <sys/user.h>

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "sandbox/protocol.h"
#include "sandbox/tracee.h"

namespace sandbox {

// For one calling thread. The step's processes are the descendants of `keeper`.
class Tracer {
 public:
  Tracer(Backend backend, pid_t keeper) : backend_(backend), keeper_(keeper) {}
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  // From now on no signal fails a trapped call of this thread's process, or of those that it starts, until
  // each executes a program. False if ptrace is refused.
  bool guard(pid_t thread);

  // Whether a call was cut short by a signal that its process ignores, and gets only because it is traced.
  bool has_disturbed() const { return disturbed_; }

  // Stops tracing the thread that the step knows as `inner_id`, and then calls `released` on the tracer's
  // thread. Returns the thread, or nullopt if it is not being traced.
  std::optional<pid_t> release(pid_t inner_id, std::function<void()> released);

  // The call, which must be answered with `restart_call`, is made again with these paths. False if ptrace is
  // refused.
  bool replace_paths(const Tracee& tracee, const std::vector<CallPath>& paths);

 private:
  struct Thread {
    bool guarded = true;
    seccomp_data call{};                     // that is about to restart
    std::vector<CallPath> paths;             // for that call
    std::optional<user_regs_struct> before;  // the registers of the call that now runs with those paths
    bool was_waiting = false;                // that call was interrupted in a real wait
    std::function<void()> released;
  };

  void run_on_own_thread(const std::function<void()>& task);
  void work();
  bool seize(pid_t id, bool guarded);
  void on_stop(pid_t id, int status);
  void on_call(pid_t id, Thread& thread);
  void on_signal(pid_t id, Thread& thread, int signal);
  void forget(pid_t id);

  Backend backend_;
  pid_t keeper_;
  std::map<pid_t, Thread> threads_;  // used on the tracer's thread alone
  bool ends_ = false;
  std::atomic<bool> disturbed_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* task_ = nullptr;
  std::thread worker_;
};

}  // namespace sandbox
