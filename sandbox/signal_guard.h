// Keeps signals from failing trapped calls.
//
// A trapped call waits for the observer, and the kernel lets a signal end that wait. If the handler lacks
// SA_RESTART, as dash's for SIGCHLD does, then `stat` or `open` fails with EINTR, which no program expects.
// So the tracer guards a process from before the first moment at which that could happen:
//
// - for one of `rare_signals`, when a call sends it to a process that handles it, or makes a timer for it;
// - for any other signal, when the process sets such a handler.
//
// A compiler does neither, and so is never traced. A thread can have only one tracer, so it is released
// for as long as the step's own debugger or LeakSanitizer wants it.
#pragma once

#include <map>

#include "sandbox/notifications.h"
#include "sandbox/tracer.h"

namespace sandbox {

class SignalGuard {
 public:
  SignalGuard(Notifications& notifications, Tracer& tracer, pid_t keeper)
      : notifications_(notifications), tracer_(tracer), keeper_(keeper) {}

  // Whether a process could not be traced, or being traced changed it. Then nothing that the step did counts.
  bool has_failed() const { return was_refused_ || tracer_.has_disturbed(); }

  // For every trapped call. True if the call is about signals or ptrace, and is taken care of.
  bool serve(const Tracee& tracee);

 private:
  void guard(pid_t thread);
  void guard_receivers(const Tracee& tracee, const SendCall& call);
  void make_way(const Tracee& debugger);

  Notifications& notifications_;
  Tracer& tracer_;
  pid_t keeper_;
  bool was_refused_ = false;
  std::map<pid_t, pid_t> debuggers_;  // of the threads that were released
};

}  // namespace sandbox
