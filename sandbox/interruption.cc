#include "sandbox/interruption.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/path.h"
#include "sandbox/processes.h"

namespace sandbox {
namespace {

// The file that the call names, found from the step's own root.
base::Fd find_file(const Tracee& tracee, const Call& call) {
  std::string path = tracee.path(call).value_or("");
  const std::string root = tracee.proc_path("root");
  if (!path.starts_with('/')) {
    const std::string start = base::read_link(tracee.start_link(call)).value_or("");
    path = base::join(base::below(base::read_link(root).value_or("/"), start).value_or(""), path);
  }
  const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
  return base::Fd(static_cast<int>(
      syscall(SYS_openat2, base::try_open(root, O_PATH).get(), path.c_str(), &how, sizeof how)));
}

// Opening a named pipe waits until some process has its other end.
bool waits_for_other_end(const Tracee& tracee, const Call& call, pid_t keeper) {
  const uint64_t flags = call.number == SYS_creat ? O_WRONLY : tracee.flags(call);
  if ((flags & (O_NONBLOCK | O_PATH)) != 0 || (flags & O_ACCMODE) == O_RDWR) return false;
  struct stat pipe{};
  if (fstat(find_file(tracee, call).get(), &pipe) != 0 || !S_ISFIFO(pipe.st_mode)) return false;
  // The mode of a descriptor's link says how the file was opened.
  const mode_t other_end = (flags & O_ACCMODE) == O_RDONLY ? S_IWUSR : S_IRUSR;
  return std::ranges::none_of(open_files_below(keeper), [&](const std::string& link) {
    struct stat file{};
    return stat(link.c_str(), &file) == 0 && file.st_dev == pipe.st_dev && file.st_ino == pipe.st_ino &&
           lstat(link.c_str(), &file) == 0 && (file.st_mode & other_end) != 0;
  });
}

}  // namespace

bool is_real_wait(const Tracee& interrupted, Backend backend, pid_t keeper) {
  const int number = interrupted.call_number();
  if (const auto* call = std::ranges::find(path_calls, number, &Call::number); call != std::end(path_calls))
    return (call->use == Call::Use::Open || number == SYS_creat) &&
           waits_for_other_end(interrupted, *call, keeper);
  const bool for_landlock =
      std::ranges::count(socket_calls, number) + std::ranges::count(ipc_calls, number) != 0;
  return for_landlock ? backend != Backend::Landlock
                      : std::ranges::count(send_calls, number, &SendCall::number) +
                                std::ranges::count(other_signal_calls, number) ==
                            0;
}

bool may_be_cut_short(const Tracee& call, int64_t result) {
  if (result <= 0) return false;
  const bool is_short = static_cast<uint64_t>(result) < call.argument(2);
  switch (call.call_number()) {
    case SYS_write:
    case SYS_sendto:
      return is_short;
    case SYS_recvfrom:
      return is_short && (call.argument(3) & MSG_WAITALL) != 0;
    case SYS_recvmsg:
      return (call.argument(2) & MSG_WAITALL) != 0;
    case SYS_writev:
    case SYS_sendmsg:
    case SYS_sendfile:
      return true;
    default:
      return false;
  }
}

bool waits_without_limit(const Tracee& call) {
  const bool is_epoll = call.call_number() == SYS_epoll_wait || call.call_number() == SYS_epoll_pwait;
  return is_epoll && static_cast<int>(call.argument(3)) < 0;
}

}  // namespace sandbox
