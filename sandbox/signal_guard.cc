#include "sandbox/signal_guard.h"

#include <sys/ptrace.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "sandbox/processes.h"

namespace sandbox {
namespace {

// What cannot be read for want of the right might be anything.
bool sets_interrupting_handler(const Tracee& tracee) {
  struct {
    void (*handler)(int);
    uint64_t flags;
  } action{};  // as the kernel's starts
  if (!tracee.read(tracee.argument(1), &action, sizeof action)) return errno != EFAULT && errno != ESRCH;
  return action.handler != SIG_DFL && action.handler != SIG_IGN && (action.flags & SA_RESTART) == 0;
}

bool times_rare_signal(const Tracee& tracee) {
  sigevent event{};
  if (tracee.argument(1) == 0) return false;
  if (!tracee.read(tracee.argument(1), &event, sizeof event)) return errno != EFAULT && errno != ESRCH;
  const auto signal = static_cast<unsigned>(event.sigev_signo);
  return signal < 32 && (rare_signals >> signal & 1) != 0;
}

}  // namespace

bool SignalGuard::serve(const Tracee& tracee) {
  if (const auto released = debuggers_.find(tracee.thread());
      released != debuggers_.end() && !status_of(released->second).lives) {
    debuggers_.erase(released);
    guard(tracee.thread());
  }
  const int number = tracee.call_number();
  if (number == SYS_ptrace) {
    make_way(tracee);
    return true;
  }
  if (const auto* call = std::ranges::find(send_calls, number, &SendCall::number);
      call != std::end(send_calls)) {
    guard_receivers(tracee, *call);
  } else if (number == SYS_rt_sigaction) {
    if (sets_interrupting_handler(tracee)) guard(tracee.thread());
  } else if (number == SYS_timer_create) {
    if (times_rare_signal(tracee)) guard(tracee.thread());
  } else {
    return false;
  }
  notifications_.answer(tracee, std::nullopt);
  return true;
}

void SignalGuard::guard(pid_t thread) { was_refused_ |= !tracer_.guard(thread); }

void SignalGuard::guard_receivers(const Tracee& tracee, const SendCall& call) {
  const auto named = static_cast<pid_t>(tracee.argument(call.process));  // a group, unless it is positive
  for (const pid_t process : descendants_of(keeper_)) {
    const ThreadStatus status = status_of(process);
    if ((named <= 0 || named == status.inner_id) &&
        status.handles(static_cast<int>(tracee.argument(call.signal))))
      guard(process);
  }
}

void SignalGuard::make_way(const Tracee& debugger) {
  if (debugger.argument(0) == PTRACE_TRACEME) {
    // The caller itself is to be released, which it can be only outside the call.
    const bool was_traced = tracer_.release(status_of(debugger.thread()).inner_id, nullptr).has_value();
    notifications_.answer(debugger, was_traced ? Answer(restart_call) : std::nullopt);
    return;
  }
  const auto go_on = [&notifications = notifications_, debugger] {
    notifications.answer(debugger, std::nullopt);
  };
  if (const std::optional<pid_t> thread = tracer_.release(static_cast<pid_t>(debugger.argument(1)), go_on)) {
    debuggers_[*thread] = debugger.thread();
  } else {
    go_on();
  }
}

}  // namespace sandbox
