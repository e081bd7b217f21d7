#include "sandbox/notifications.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace sandbox {

Notifications::Notifications(base::Fd listener) : listener_(std::move(listener)) {
  // Linux 6.6: the caller hands its processor straight to the observer, and gets it straight back.
  constexpr unsigned long set_flags = _IOW('!', 4, uint64_t);
  constexpr uint64_t synchronous_wake_up = 1;
  ioctl(listener_.get(), set_flags, synchronous_wake_up);
}

std::optional<Tracee> Notifications::receive() {
  seccomp_notif notice{};
  if (ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_RECV, &notice) != 0) return std::nullopt;
  if (std::exchange(next_id_, notice.id + 1).value_or(notice.id) != notice.id) missed_any_ = true;
  const Tracee tracee(notice);
  const auto earlier = undelivered_.find(tracee.thread());
  if (earlier == undelivered_.end() || !tracee.makes(earlier->second.call)) return tracee;
  if (answer(tracee, earlier->second.error)) undelivered_.erase(earlier);
  return std::nullopt;
}

bool Notifications::answer(const Tracee& tracee, Answer given) const {
  seccomp_notif_resp response{.id = tracee.notice().id, .error = -given.value_or(0)};
  if (!given) response.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
  return send(response);
}

bool Notifications::send(seccomp_notif_resp response) const {
  const bool sent = TEMP_FAILURE_RETRY(ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_SEND, &response)) == 0;
  if (!sent) missed_any_ = true;
  return sent;
}

void Notifications::answer_once(const Tracee& tracee, Answer given) {
  if (!answer(tracee, given) && given) undelivered_[tracee.thread()] = {tracee.notice().data, *given};
}

void Notifications::answer_with_value(const Tracee& tracee, int64_t value) const {
  send({.id = tracee.notice().id, .val = value});
}

void Notifications::answer_with_file(const Tracee& tracee, int fd, bool close_on_exec) const {
  const seccomp_notif_addfd file{.id = tracee.notice().id,
                                 .srcfd = static_cast<uint32_t>(fd),
                                 .newfd_flags = close_on_exec ? uint32_t{O_CLOEXEC} : 0};
  const int added = ioctl(listener_.get(), SECCOMP_IOCTL_NOTIF_ADDFD, &file);
  send({.id = file.id, .val = std::max(added, 0), .error = added < 0 ? -errno : 0});
}

}  // namespace sandbox
