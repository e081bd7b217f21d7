#include "cache/remote/helper_link.h"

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

namespace cache {

HelperLink::~HelperLink() {
  close();
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  reader_.join();
  // It writes into the store's scratch folder, which is about to be removed.
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
}

void HelperLink::spawn() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    base::throw_system_error("create", "a socket");
  socket_ = base::Fd(ends[0]);
  const base::Fd its_socket(ends[1]);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, its_socket.get(), wire::helper_socket_fd);
  posix_spawn_file_actions_addclosefrom_np(&files, wire::helper_socket_fd + 1);
  // What gRPC logs is not for the user, and could hold a header.
  for (const int fd : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, fd, "/dev/null", O_RDWR, 0);
  // In a session of its own, Ctrl-C reaches it only through Tenon, and so is not taken for a crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);

  std::string program = base::join(base::libexec_folder(), "tenon-remote");
  const std::array<char*, 2> arguments{program.data(), nullptr};
  pid_t pid = 0;
  const int error = posix_spawn(&pid, program.c_str(), &files, &attributes, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error != 0) base::throw_system_error("start", program);
  pid_ = pid;
}

bool HelperLink::ensure_started() {
  if (is_closed_ || pid_ != 0) return !is_closed_;
  try {
    spawn();
  } catch (const base::Error& error) {
    is_closed_ = true;
    warn_(std::string("no remote server is used: ") + error.what());
    return false;
  }
  reader_ = std::thread([this] { read_replies(); });
  send(wire::Verb::Start, 0, wire::encode(greeting_));
  return true;
}

void HelperLink::send(wire::Verb verb, uint64_t id, std::string_view body) {
  const std::lock_guard lock(send_mutex_);
  // If this fails, the reader sees the end of the socket too.
  wire::send_frame(socket_.get(), base::Writer().choice(verb).number(id).bytes(), body);
}

void HelperLink::tell(wire::Verb verb, std::string_view body) {
  std::unique_lock lock(mutex_);
  if (!ensure_started()) return;
  lock.unlock();
  send(verb, 0, body);
}

std::string HelperLink::ask(wire::Verb verb, std::string_view body) {
  Waiter waiter;
  std::unique_lock lock(mutex_);
  if (!ensure_started()) return {};
  const uint64_t id = ++last_id_;
  waiters_[id] = &waiter;
  lock.unlock();
  send(verb, id, body);
  lock.lock();
  waiter.woken.wait(lock, [&] { return waiter.reply || is_closed_; });
  waiters_.erase(id);
  return std::move(waiter.reply).value_or("");
}

void HelperLink::read_replies() {
  sigset_t signals;
  sigfillset(&signals);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  wire::FrameReader frames(socket_.get());
  while (const std::optional<std::string_view> frame = frames.next()) {
    base::Reader in(*frame);
    const uint64_t id = in.number();
    const RemoteTraffic traffic{in.number(), in.number()};
    std::string body(in.text());
    if (id == 0) warn_(body);
    const std::lock_guard lock(mutex_);
    traffic_ = traffic;
    if (const auto found = waiters_.find(id); found != waiters_.end()) {
      found->second->reply = std::move(body);
      found->second->woken.notify_one();
    }
  }
  std::unique_lock lock(mutex_);
  if (is_closed_) return;
  lock.unlock();
  warn_("no remote server is used any more: tenon-remote ended unexpectedly");
  close();
}

void HelperLink::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  if (socket_) shutdown(socket_.get(), SHUT_RDWR);
  for (const auto& [id, waiter] : waiters_) waiter->woken.notify_one();
}

bool HelperLink::has_started() const {
  const std::lock_guard lock(mutex_);
  return pid_ != 0;
}

RemoteTraffic HelperLink::traffic() const {
  const std::lock_guard lock(mutex_);
  return traffic_;
}

}  // namespace cache
