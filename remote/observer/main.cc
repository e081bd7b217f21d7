// tenon-observe: runs one command on a remote executor, and writes down each path that it used.
// It is static, since it knows nothing of that machine. Tenon resolves the paths in its own view afterwards.
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <set>

#include "base/helper_main.h"
#include "base/path.h"
#include "remote/observer_protocol.h"
#include "sandbox/descendants.h"
#include "sandbox/keeper/filter_program.h"
#include "sandbox/signal_guard.h"

namespace remote {
namespace {

using namespace sandbox;
using Use = Call::Use;

class AccessRecorder {
 public:
  AccessRecorder(std::string root, base::Fd listener)
      : root_(std::move(root)),
        notifications_(std::move(listener)),
        tracer_(Backend::None, getpid()),
        signals_(notifications_, tracer_, getpid()) {}

  void serve() {
    const std::optional<Tracee> tracee = notifications_.receive();
    if (!tracee || signals_.serve(*tracee)) return;
    bool allowed = true;
    std::vector<CallPath> redirected;
    for (const Call& call : path_calls) {
      if (call.number != tracee->call_number()) continue;
      std::optional<std::string> path = tracee->path(call);
      complete_ = complete_ && (path || errno == EFAULT || errno == ESRCH);
      if (const std::optional<std::string> own = in_own_temp_folder(path.value_or(""))) {
        redirected.push_back({&call, *own});
      } else if (path && base::below(work_folder, *path) && !base::below(root_, *path)) {
        // A step of a foreign project names the work folder by its path in the sandbox.
        redirected.push_back({&call, root_ + path->substr(work_folder.size())});
      } else {
        allowed = record(*tracee, call, std::move(path)) && allowed;
      }
    }
    Answer given = allowed ? std::nullopt : Answer(ENOENT);
    if (allowed && !redirected.empty())
      given = tracer_.replace_paths(*tracee, redirected) ? restart_call : ENOENT;
    notifications_.answer(*tracee, given);
  }

  // Whether being observed may have changed what the command did.
  bool interfered() const { return signals_.has_failed(); }
  AccessLog log() const { return {complete_, {accesses_.begin(), accesses_.end()}}; }

 private:
  // Where the sandbox would have led a path in /tmp. The working folder may itself lie there.
  std::optional<std::string> in_own_temp_folder(const std::string& path) const {
    if (base::below(root_, path) || base::below(path, root_)) return std::nullopt;
    for (const std::string_view folder : system_temp_folders) {
      if (base::below(folder, path)) return base::join(root_, temp_folder) + path.substr(folder.size());
    }
    return std::nullopt;
  }

  // False for what the sandbox would have hidden: all of this machine but what runs a program.
  bool record(const Tracee& tracee, const Call& call, std::optional<std::string> path) {
    // A link that the command makes is in no view, and may lead anywhere.
    complete_ = complete_ && call.use != Use::CreateLink && !tracee.has_own_root();
    if (!path || (path->empty() && call.use != Use::List && call.use != Use::Execute)) return true;
    std::string start = path->starts_with('/') ? "" : tracee.start_link(call);
    if (const auto inner = base::below("/proc/self/cwd", *path)) {
      start = tracee.proc_path("cwd");
      path = std::string(*inner);
    }
    const std::optional<std::string> folder = start.empty() ? "" : base::read_link(start);
    complete_ = complete_ && (folder || errno == ENOENT);
    const std::string whole = base::join(folder.value_or(""), *path);
    if (const auto inner = base::below(root_, whole)) {
      accesses_.insert({std::string(*inner), tracee.follows(call), call.use == Use::List});
      return true;
    }
    complete_ = complete_ && !(whole.starts_with("/proc/") &&
                               (base::contains(whole, "/cwd/") || base::contains(whole, "/root/")));
    constexpr std::string_view open[] = {"/lib", "/usr/lib", "/etc/ld.so.", "/proc", "/dev", "/bin/sh"};
    return base::below(whole, root_) ||
           std::ranges::any_of(open, [&](std::string_view prefix) { return whole.starts_with(prefix); });
  }

  std::string root_;
  bool complete_ = true;
  std::set<Access> accesses_;
  Notifications notifications_;
  Tracer tracer_;
  SignalGuard signals_;
};

void prepare_folder(const ObserverRequest& request) {
  for (const std::string& folder : request.folders) base::make_folders(folder);
  for (const auto& [path, target] : request.links) {
    base::make_folders(std::string(base::parent(path)));
    if (symlink(target.c_str(), path.c_str()) != 0) base::throw_system_error("create", path);
  }
  for (const std::string& initial : request.initial_outputs) {
    const std::string from = base::join(initial_outputs_folder, initial);
    const std::string to = base::join(output_folder, initial);
    base::copy_data(base::open_file(from, O_RDONLY).get(),
                    base::create_file(to, access(from.c_str(), X_OK) == 0 ? 0755 : 0644).get(), to);
  }
}

[[noreturn]] void exec_command(const Command& command, int socket) {
  const auto redirect = [](const std::string& path, int flags, int fd) {
    return path.empty() || dup2(open(path.c_str(), flags | O_CLOEXEC, 0644), fd) >= 0;
  };
  const bool entered = command.folder.empty() || chdir(command.folder.c_str()) == 0;
  // Where the executor refuses it, the command runs all the same.
  const base::Fd listener(install_filter(filter_program({Backend::None, Observing::WithTracer}), true));
  send_message(socket, {}, listener.get());
  if (entered && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0 && redirect(command.input, O_RDONLY, STDIN_FILENO) &&
      redirect(command.output, O_WRONLY | O_CREAT | O_TRUNC, STDOUT_FILENO)) {
    execve(command.arguments[0].c_str(), base::c_strings(command.arguments).data(),
           base::c_strings(command.environment).data());
  }
  _exit(127);
}

int exit_status(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

// The command is a grandchild, since the kernel would give its parent the stops that are for the tracer.
pid_t start(const Command& command, base::Fd socket) {
  const pid_t child = fork();
  if (child < 0) base::throw_system_error("start", "a process");
  if (child > 0) return child;
  const pid_t grandchild = fork();
  if (grandchild == 0) exec_command(command, socket.get());
  socket = base::Fd();
  int status = 0;
  _exit(grandchild > 0 && waitpid(grandchild, &status, 0) == grandchild ? exit_status(status) : 127);
}

int observe_command() {
  umask(022);
  ObserverRequest request =
      ObserverRequest::decode(base::read_file(std::string(observer_request_path)).value());
  prepare_folder(request);
  const std::string root = base::real_path(".").value();
  place_work_folder(request.command.arguments, request.command.environment, root);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    base::throw_system_error("create", "a socket");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t child = start(request.command, base::Fd(ends[1]));
  std::vector<base::Fd> listener = receive_message(ends[0]).value_or(Message()).fds;
  listener.resize(1);
  pollfd event{listener[0].get(), POLLIN, 0};

  // Not every executor keeps to a timeout.
  const auto deadline = std::chrono::steady_clock::now() + request.command.timeout;
  AccessRecorder recorder(root, std::move(listener[0]));
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (poll(&event, 1, 5) > 0 && (event.revents & POLLIN) != 0) recorder.serve();
    if (request.command.timeout.count() > 0 && std::chrono::steady_clock::now() > deadline)
      kill(child, SIGKILL);
  }
  end_descendants();
  base::write_file(std::string(access_log_path), (event.fd < 0 ? AccessLog() : recorder.log()).encode());
  // Tenon runs a step that failed here on its own machine.
  return recorder.interfered() ? 1 : exit_status(status);
}

}  // namespace
}  // namespace remote

int main(int argc, char** argv) {
  int status = 1;
  base::helper_main(
      argc, argv, [&](const std::vector<std::string>& /*arguments*/) { status = remote::observe_command(); });
  return status;
}
