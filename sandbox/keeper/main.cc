// tenon-keeper BACKEND SLOT OPEN_FILES: stands behind one job slot. See sandbox/protocol.h.
#include <fcntl.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>

#include "base/diagnostic.h"
#include "base/helper_main.h"
#include "base/path.h"
#include "sandbox/descendants.h"
#include "sandbox/keeper/landlock.h"
#include "sandbox/keeper/launch.h"
#include "sandbox/keeper/namespaces.h"
#include "sandbox/open_files.h"
#include "sandbox/view.h"

namespace sandbox {
namespace {

class Keeper {
 public:
  Keeper(Backend backend, std::string slot) : backend_(backend), slot_(std::move(slot)) {}

  Handshake set_up() {
    Handshake handshake;
    if (backend_ == Backend::Namespaces) {
      enter_namespaces(slot_);
    } else {
      become_watched_subreaper();
    }
    if (backend_ == Backend::Landlock) handshake.landlock_version = landlock_version_ = landlock_version();
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &children, nullptr);
    child_ended_ = base::Fd(signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK));
    if (!child_ended_) base::throw_system_error("watch", "child processes");
    handshake.observer_error = try_filter(filter({.observing = Observing::WithTracer}), true);
    if (!handshake.observer_error.empty() && backend_ != Backend::None)
      handshake.error = try_filter(filter({.observing = Observing::Not}), false);
    return handshake;
  }

  void serve() {
    while (std::optional<Message> message = receive_message(keeper_socket_fd)) {
      Response response;
      try {
        run(decode_request(message->bytes), std::move(message->fds.at(0)), response);
      } catch (const base::Error& error) {
        response.error = error.what();
      }
      end_descendants();
      if (!send_message(keeper_socket_fd, encode(response))) return;
    }
  }

 private:
  const FilterProgram& filter(const Request& request) {
    const FilterPolicy policy{
        backend_,          request.observing,      request.own_network, request.is_compiler,
        landlock_version_, request.has_fixed_paths};
    FilterProgram& program = filters_[policy];
    if (program.empty()) program = filter_program(policy);
    return program;
  }

  int layout_fd(const Request& request) {
    if (request.forget_layouts) {
      for (const auto& [id, fd] : layouts_) {
        if (backend_ == Backend::Namespaces) unmount_layout(slot_, id);
      }
      layouts_.clear();
    }
    base::Fd& fd = layouts_[request.layout_id];
    if (request.layout.empty()) return fd.get();
    if (backend_ == Backend::Namespaces) fd = mount_layout(slot_, request);
    if (backend_ == Backend::Landlock) fd = landlock_ruleset(slot_, request);
    return fd.get();
  }

  void run(const Request& request, base::Fd output, Response& response) {
    const std::string folder = base::join(work_folder, request.folder);
    const Launch plan{request,      filter(request),
                      backend_,     layout_fd(request),
                      output.get(), backend_ == Backend::Namespaces ? folder : slot_ + folder};
    const pid_t command = launch(plan, response);
    output = base::Fd();
    while (!reap(command, response)) {
      std::array<pollfd, 2> events{{{child_ended_.get(), POLLIN, 0}, {keeper_control_fd, POLLIN, 0}}};
      poll(events.data(), events.size(), -1);
      if (events[1].revents != 0) read_control();
    }
  }

  bool reap(pid_t command, Response& response) {
    signalfd_siginfo ignored{};
    if (read(child_ended_.get(), &ignored, sizeof ignored) <= 0) return false;
    int status = 0;
    rusage usage{};
    for (pid_t pid = 0; (pid = wait4(-1, &status, WNOHANG | __WALL, &usage)) > 0;) {
      response.peak_memory = std::max<uint64_t>(response.peak_memory, usage.ru_maxrss * 1024);
      if (pid != command) continue;
      response.wait_status = status;
      return true;
    }
    return false;
  }

  // The end of the pipe means that Tenon is gone.
  static void read_control() {
    Control order = Control::Kill;
    if (read(keeper_control_fd, &order, 1) != 1) order = Control::Kill;
    if (order == Control::Kill) signal_descendants(SIGKILL);
    if (order == Control::Resume) signal_descendants(SIGCONT);
    if (order != Control::Pause) return;
    signal_descendants(SIGSTOP);
    signal_descendants(SIGSTOP);  // for what was forked during the first round
  }

  Backend backend_;
  std::string slot_;
  int landlock_version_ = 0;
  base::Fd child_ended_;
  std::map<FilterPolicy, FilterProgram> filters_;
  std::map<uint64_t, base::Fd> layouts_;
};

void keep(const std::vector<std::string>& arguments) {
  Backend backend = Backend::Namespaces;
  for (const Backend other : {Backend::Landlock, Backend::None}) {
    if (arguments.at(0) == name_of(other)) backend = other;
  }
  for (const int fd : {keeper_socket_fd, keeper_control_fd}) fcntl(fd, F_SETFD, FD_CLOEXEC);
  umask(022);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  set_open_file_limit(std::stoull(arguments.at(2)));

  Keeper keeper(backend, arguments.at(1));
  Handshake handshake;
  try {
    handshake = keeper.set_up();
  } catch (const base::Error& error) {
    handshake.error = error.what();
  }
  if (send_message(keeper_socket_fd, encode(handshake)) && handshake.error.empty()) keeper.serve();
}

}  // namespace
}  // namespace sandbox

int main(int argc, char** argv) { return base::helper_main(argc, argv, sandbox::keep); }
