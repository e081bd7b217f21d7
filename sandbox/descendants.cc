#include "sandbox/descendants.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "base/diagnostic.h"
#include "sandbox/processes.h"
#include "sandbox/protocol.h"

namespace sandbox {

void become_watched_subreaper() {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t keeper = fork();
  if (keeper < 0) base::throw_system_error("start", "a process");
  if (keeper == 0) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return;
  }
  close(keeper_socket_fd);
  TEMP_FAILURE_RETRY(waitpid(keeper, nullptr, 0));
  end_descendants();
  _exit(0);
}

void signal_descendants(int signal) {
  if (getpid() == 1) {
    kill(-1, signal);
    return;
  }
  for (const pid_t process : descendants_of(getpid())) kill(process, signal);
}

void end_descendants() {
  for (pid_t reaped = 0; (reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) >= 0;) {
    if (reaped > 0) continue;
    signal_descendants(SIGKILL);
    constexpr useconds_t time_to_die = 500;
    usleep(time_to_die);
  }
}

}  // namespace sandbox
