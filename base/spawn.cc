#include "base/spawn.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/diagnostic.h"
#include "base/text.h"

namespace base {

pid_t spawn(const Spawn& program) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  int highest = STDERR_FILENO;
  for (const auto& [its, ours] : program.files) {
    posix_spawn_file_actions_adddup2(&files, ours, its);
    highest = std::max(highest, its);
  }
  posix_spawn_file_actions_addclosefrom_np(&files, highest + 1);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (!program.files.contains(fd)) posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
                                            (program.own_session ? POSIX_SPAWN_SETSID : 0));
  pid_t pid = 0;
  const int error = posix_spawnp(&pid, program.words.front().c_str(), &files, &attributes,
                                 c_strings(program.words).data(), c_strings(program.environment).data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) throw_system_error("start", program.words.front());
  return pid;
}

bool succeeds(pid_t process) {
  int status = 0;
  return TEMP_FAILURE_RETRY(waitpid(process, &status, 0)) == process && status == 0;
}

std::pair<Fd, Fd> connected_pair() {
  constexpr int above_all = 10;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw_system_error("create", "a socket");
  const Fd low(ends[1]);
  return {Fd(ends[0]), Fd(fcntl(low.get(), F_DUPFD_CLOEXEC, above_all))};
}

}  // namespace base
