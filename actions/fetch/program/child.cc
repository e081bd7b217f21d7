#include "actions/fetch/program/child.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/diagnostic.h"
#include "base/text.h"

namespace actions {

// A socket in place of two pipes: it has timeouts of its own, and writing to it raises no SIGPIPE.
Child::Child(const std::vector<std::string>& words, const std::vector<std::string>& variables,
             std::chrono::seconds patience)
    : errors_(memfd_create("errors", MFD_CLOEXEC)) {
  std::array<int, 2> ends{};
  if (!errors_ || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    base::throw_system_error("start", words.front());
  socket_ = base::Fd(ends[0]);
  const base::Fd theirs(ends[1]);
  const timeval limit{.tv_sec = patience.count()};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket_.get(), SOL_SOCKET, option, &limit, sizeof limit);

  const std::vector<char*> arguments = base::c_strings(words);
  id_ = fork();
  if (id_ < 0) base::throw_system_error("start", words.front());
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(theirs.get(), STDIN_FILENO);
  dup2(theirs.get(), STDOUT_FILENO);
  dup2(errors_.get(), STDERR_FILENO);
  for (const std::string& variable : variables) putenv(const_cast<char*>(variable.c_str()));
  execvp(arguments[0], arguments.data());
  std::perror(arguments[0]);
  _exit(127);
}

Child::~Child() { finish(); }

void Child::write(std::string_view data) {
  while (!data.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(send(socket_.get(), data.data(), data.size(), MSG_NOSIGNAL));
    if (size < 0) return;
    data.remove_prefix(size);
  }
}

void Child::close_input() { shutdown(socket_.get(), SHUT_WR); }

std::optional<std::string> Child::read() {
  std::array<char, 65536> buffer;
  const ssize_t size = TEMP_FAILURE_RETRY(recv(socket_.get(), buffer.data(), buffer.size(), 0));
  if (size < 0 && errno == EAGAIN) return std::nullopt;
  return std::string(buffer.data(), size < 0 ? 0 : size);
}

int Child::finish() {
  if (id_ < 0) return status_;
  socket_ = base::Fd();
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  int status = 0;
  while (waitpid(id_, &status, WNOHANG) == 0) {
    if (std::chrono::steady_clock::now() > deadline) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  id_ = -1;
  status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return status_;
}

std::string Child::errors() const {
  std::array<char, 8192> buffer;
  const ssize_t size = pread(errors_.get(), buffer.data(), buffer.size(), 0);
  return {buffer.data(), static_cast<size_t>(size < 0 ? 0 : size)};
}

std::optional<std::string> output_of(const std::vector<std::string>& words,
                                     const std::vector<std::string>& variables, std::string_view input,
                                     std::chrono::seconds patience) {
  Child child(words, variables, patience);
  child.write(input);
  child.close_input();
  std::string output;
  while (const std::optional<std::string> chunk = child.read()) {
    if (chunk->empty()) return child.finish() == 0 ? std::optional(output) : std::nullopt;
    output += *chunk;
  }
  return std::nullopt;
}

}  // namespace actions
