#include "sandbox/keeper_process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/diagnostic.h"
#include "base/installation.h"
#include "base/path.h"

namespace sandbox {
namespace {

// Ours, and the keeper's, which lies above the numbers that it is about to be given.
std::pair<base::Fd, base::Fd> connected_pair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    base::throw_system_error("create", "a socket");
  const base::Fd low(ends[1]);
  return {base::Fd(ends[0]), base::Fd(fcntl(low.get(), F_DUPFD_CLOEXEC, keeper_control_fd + 1))};
}

}  // namespace

KeeperProcess::KeeperProcess(Backend backend, const std::string& slot) {
  auto [socket, its_socket] = connected_pair();
  auto [control, its_control] = connected_pair();
  socket_ = std::move(socket);
  control_ = std::move(control);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, its_socket.get(), keeper_socket_fd);
  posix_spawn_file_actions_adddup2(&files, its_control.get(), keeper_control_fd);
  posix_spawn_file_actions_addclosefrom_np(&files, keeper_control_fd + 1);
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  std::string program = base::join(base::libexec_folder(), "tenon-keeper");
  std::string name(name_of(backend));
  std::string folder = slot;
  const std::array<char*, 4> arguments{program.data(), name.data(), folder.data(), nullptr};
  const std::array<char*, 1> no_environment{nullptr};
  const int error =
      posix_spawn(&pid_, program.c_str(), &files, &attributes, arguments.data(), no_environment.data());
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) base::throw_system_error("start", program);
}

KeeperProcess::~KeeperProcess() {
  dismiss();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

const Greeting& KeeperProcess::greeting() {
  if (!greeting_) {
    const std::optional<Message> message = receive_message(socket_.get());
    greeting_ = message ? decode_greeting(message->bytes)
                        : Greeting{.error = "its helper was killed while it set up"};
  }
  return *greeting_;
}

void KeeperProcess::order(Control control) const {
  send(control_.get(), &control, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

void KeeperProcess::dismiss() const {
  shutdown(socket_.get(), SHUT_RDWR);
  shutdown(control_.get(), SHUT_RDWR);
}

}  // namespace sandbox
