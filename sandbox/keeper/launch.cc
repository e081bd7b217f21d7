#include "sandbox/keeper/launch.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <functional>
#include <system_error>

#include "base/diagnostic.h"
#include "base/text.h"
#include "sandbox/keeper/landlock.h"
#include "sandbox/keeper/namespaces.h"

namespace sandbox {
namespace {

// Runs `body` in a process that borrows this one's memory, which saves copying its page tables, and
// returns once that has executed a program or ended. So `body` may not allocate.
pid_t borrow_process(std::function<void()> body) {
  alignas(16) static std::array<char, 65536> stack;
  const auto entry = [](void* argument) -> int {
    (*static_cast<std::function<void()>*>(argument))();
    _exit(127);
  };
  const pid_t pid = clone(entry, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, &body);
  if (pid < 0) base::throw_system_error("start", "a process");
  return pid;
}

// Root goes on reading whatever is in its view, whoever owns it, and can do nothing else that a user cannot.
bool drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> held{};
  if (syscall(SYS_capget, &header, held.data()) != 0) return false;
  const uint32_t reading =
      (held[0].permitted & (1U << CAP_DAC_READ_SEARCH)) != 0 ? CAP_DAC_READ_SEARCH : CAP_DAC_OVERRIDE;
  const uint32_t kept = geteuid() == 0 ? held[0].permitted & (1U << reading) : 0;
  const std::array<__user_cap_data_struct, 2> wanted{{{kept, kept, 0}, {}}};
  return syscall(SYS_capset, &header, wanted.data()) == 0;
}

bool set_descriptors(int output_fd) {
  close(STDIN_FILENO);
  return open("/dev/null", O_RDONLY) == STDIN_FILENO && dup2(output_fd, STDOUT_FILENO) >= 0 &&
         dup2(output_fd, STDERR_FILENO) >= 0;
}

// Returns what failed, or null.
const char* isolate(const Launch& plan) {
  const bool namespaces = plan.backend == Backend::Namespaces;
  const bool observe = plan.request.observing != Observing::Not;
  sigset_t no_signals;
  sigemptyset(&no_signals);
  pthread_sigmask(SIG_SETMASK, &no_signals, nullptr);
  setsid();  // so that a signal to its own group does not reach the keeper
  if (namespaces && plan.request.own_network && !enter_own_network()) return "create a network";
  if (namespaces && !enter_root(plan.layout_fd)) return "enter the root";
  if (chdir(plan.folder.c_str()) != 0) return "enter the working folder";
  if (!set_descriptors(plan.output_fd)) return "open /dev/null";
  if (plan.backend == Backend::Landlock && !enter_ruleset(plan.layout_fd)) return "apply the ruleset";
  if (plan.backend != Backend::None && !drop_capabilities()) return "drop capabilities";
  if (plan.backend == Backend::None && !observe) return nullptr;
  const int listener = install_filter(plan.filter, observe);
  if (listener < 0) return "install the seccomp filter";
  if (!observe) return nullptr;
  const bool sent = send_message(keeper_socket_fd, {}, listener, namespaces ? plan.layout_fd : -1);
  close(listener);  // or the next trapped call would wait for ever, should Tenon be gone
  return sent ? nullptr : "reach Tenon";
}

// Under the observer, which must see the file being opened.
bool redirect(const std::string& path, int flags, int fd) {
  if (path.empty()) return true;
  const int opened = open(path.c_str(), flags | O_CLOEXEC, 0644);
  return opened >= 0 && dup2(opened, fd) >= 0;
}

}  // namespace

pid_t launch(const Launch& plan, Response& response) {
  const std::vector<char*> arguments = base::c_strings(plan.request.arguments);
  const std::vector<char*> environment = base::c_strings(plan.request.environment);
  const char* failed = nullptr;
  int error = 0;
  const pid_t pid = borrow_process([&] {
    failed = isolate(plan);
    const bool ready = failed == nullptr && redirect(plan.request.input, O_RDONLY, STDIN_FILENO) &&
                       redirect(plan.request.output, O_WRONLY | O_CREAT | O_TRUNC, STDOUT_FILENO);
    // A program that Tenon has just copied is busy while a keeper that is starting holds its descriptor.
    for (int tries = 0; ready && tries < 100; ++tries) {
      execve(arguments[0], arguments.data(), environment.data());
      if (errno != ETXTBSY) break;
      usleep(5000);
    }
    error = errno;
  });
  if (failed != nullptr) {
    response.error = std::string("cannot ") + failed + ": " + std::generic_category().message(error);
  } else {
    response.exec_error = error;
  }
  return pid;
}

std::string try_filter(const FilterProgram& filter, bool observe) {
  int error = 0;
  waitpid(borrow_process([&] { error = install_filter(filter, observe) < 0 ? errno : 0; }), nullptr, 0);
  if (error == EBUSY) return "another program already observes this one through seccomp";
  return error == 0 ? "" : "cannot install a seccomp filter: " + std::generic_category().message(error);
}

}  // namespace sandbox
