// The observer's end of a seccomp filter: it receives trapped calls, and answers them.
#pragma once

#include <atomic>
#include <map>
#include <optional>

#include "base/file.h"
#include "sandbox/tracee.h"

namespace sandbox {

// Nullopt lets the call go on; otherwise it returns at once with this `errno`, or with success for 0.
using Answer = std::optional<int>;

// The kernel's ERESTARTNOINTR. As an answer, it is only for a thread that the tracer has asked to stop.
inline constexpr int restart_call = 513;

class Notifications {
 public:
  explicit Notifications(base::Fd listener);

  // Nullopt if the call is over: its thread was killed or interrupted, or it had been answered before.
  std::optional<Tracee> receive();

  // Whether a call was over before it could be answered. It shows once a later call has been received.
  bool missed_any() const { return missed_any_; }

  // From any thread. False if the call is over.
  bool answer(const Tracee& tracee, Answer given) const;
  // For a call that the observer carried out and cannot repeat. Before Linux 5.19 a signal can restart a call
  // at any moment, and then it gets the same answer.
  void answer_once(const Tracee& tracee, Answer given);
  void answer_with_value(const Tracee& tracee, int64_t value) const;
  // The call returns a new descriptor of the file.
  void answer_with_file(const Tracee& tracee, int fd, bool close_on_exec) const;

 private:
  struct Undelivered {
    seccomp_data call;
    int error;
  };

  bool send(seccomp_notif_resp response) const;

  base::Fd listener_;
  std::optional<uint64_t> next_id_;  // the kernel numbers a filter's calls in a row
  mutable std::atomic<bool> missed_any_ = false;
  std::map<pid_t, Undelivered> undelivered_;
};

}  // namespace sandbox
