#include "cli/supervised.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "sandbox/descendants.h"

namespace cli {
namespace {

constexpr std::chrono::seconds time_to_end{2};
constexpr int cannot_start = 127;

sigset_t awaited_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    // What `nohup` or a shell's `&` turned off does not end `watch`, and so must not end the program.
    struct sigaction current{};
    sigaction(signal, nullptr, &current);
    if (signal == SIGCHLD || signal == SIGTERM || current.sa_handler != SIG_IGN) sigaddset(&signals, signal);
  }
  return signals;
}

void say_ended(int status, Console& console) {
  constexpr int by_signal = 128;
  if (console.is_json()) {
    Console::emit(Console::event("exited").number(
        "status", WIFEXITED(status) ? WEXITSTATUS(status) : by_signal + WTERMSIG(status)));
  }
  console.status("Exited",
                 WIFEXITED(status)
                     ? fmt::format("with status {}", WEXITSTATUS(status))
                     : fmt::format("by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status))),
                 status == 0 ? Style::Quiet : Style::Bad);
}

// Returns the signal that says to stop.
int wait_for_stop(pid_t program, const sigset_t& signals, Console& console) {
  while (true) {
    const int signal = sigwaitinfo(&signals, nullptr);
    if (signal > 0 && signal != SIGCHLD) return signal;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == program) say_ended(status, console);
    }
  }
}

void wait_for_descendants() {
  const auto deadline = std::chrono::steady_clock::now() + time_to_end;
  for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
    if (std::chrono::steady_clock::now() > deadline) return;
    if (ended == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

[[noreturn]] void supervise(const std::function<void()>& become, pid_t watch, const sigset_t& signals,
                            const sigset_t& usual_mask, Console& console) {
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != watch) _exit(0);
  int status = 0;
  try {
    const pid_t program = fork();
    if (program < 0) base::throw_system_error("start", "a process");
    if (program == 0) {
      pthread_sigmask(SIG_SETMASK, &usual_mask, nullptr);
      become();
    }
    // Ctrl-C has reached the program too.
    if (wait_for_stop(program, signals, console) != SIGINT) sandbox::signal_descendants(SIGTERM);
    wait_for_descendants();
  } catch (const base::Error& error) {
    console.diagnostic(error.diagnostic());
    status = cannot_start;
  }
  sandbox::end_descendants();
  _exit(status);
}

bool has_terminal() { return tcgetpgrp(STDIN_FILENO) == getpgrp(); }

}  // namespace

Supervised::Supervised(const std::function<void()>& become, Console& console) {
  if (termios modes{}; has_terminal() && tcgetattr(STDIN_FILENO, &modes) == 0) terminal_ = modes;
  const sigset_t signals = awaited_signals();
  sigset_t usual_mask;
  pthread_sigmask(SIG_BLOCK, &signals, &usual_mask);
  const pid_t watch = getpid();
  supervisor_ = fork();
  if (supervisor_ == 0) supervise(become, watch, signals, usual_mask, console);
  pthread_sigmask(SIG_SETMASK, &usual_mask, nullptr);
  if (supervisor_ < 0) base::throw_system_error("start", "a process");
}

Supervised::~Supervised() {
  kill(supervisor_, SIGTERM);
  TEMP_FAILURE_RETRY(waitpid(supervisor_, nullptr, 0));
  if (terminal_ && has_terminal()) tcsetattr(STDIN_FILENO, TCSANOW, &*terminal_);
}

}  // namespace cli
