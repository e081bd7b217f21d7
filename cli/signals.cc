#include "cli/signals.h"

#include <pthread.h>
#include <unistd.h>

namespace cli {
namespace {

// Harmless to get by chance, and ignored by default.
constexpr int wake_up = SIGURG;

}  // namespace

SignalRelay::SignalRelay(engine::Engine& engine) {
  sigemptyset(&watched_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGTSTP}) {
    // What `nohup` or a shell's `&` turned off stays off.
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN)
      sigaddset(&watched_, signal);
  }
  sigaddset(&watched_, wake_up);
  pthread_sigmask(SIG_BLOCK, &watched_, &before_);
  thread_ = std::thread([this, &engine] { relay(engine); });
}

SignalRelay::~SignalRelay() {
  done_ = true;
  pthread_kill(thread_.native_handle(), wake_up);
  thread_.join();
  pthread_sigmask(SIG_SETMASK, &before_, nullptr);
}

void SignalRelay::relay(engine::Engine& engine) {
  for (int signal = 0; sigwait(&watched_, &signal) == 0;) {
    if (signal == wake_up) {
      if (done_) return;
    } else if (signal == SIGTSTP) {
      engine.pause();
      raise(SIGSTOP);
      engine.resume();
    } else if (received_.exchange(signal) != 0) {
      die_by(signal);  // the second one does not wait; the keepers end the steps
    } else {
      engine.interrupt();
    }
  }
}

void die_by(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);
}

}  // namespace cli
