#include "cli/signals.h"

#include <pthread.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <thread>

#include "base/diagnostic.h"

namespace cli {
namespace {

namespace asio = boost::asio;

sigset_t signals_to_relay() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGTSTP}) {
    // What `nohup` or a shell's `&` turned off stays off.
    struct sigaction current{};
    if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != SIG_IGN)
      sigaddset(&signals, signal);
  }
  return signals;
}

}  // namespace

// The signals are blocked and read from a signalfd. The handlers of an `asio::signal_set` would interrupt the
// engine's threads, and would swallow a signal that comes as the build ends.
class SignalRelay::Listener {
 public:
  explicit Listener(engine::Engine& engine) : engine_(engine) {
    const sigset_t signals = signals_to_relay();
    const int fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    if (fd < 0) base::throw_system_error("watch", "signals");
    signals_.assign(fd);
    pthread_sigmask(SIG_BLOCK, &signals, &mask_before_);
    thread_ = std::thread([this] {
      wait_for_signals();
      context_.run();
    });
  }

  ~Listener() {
    context_.stop();
    thread_.join();
    pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  }

  int received() const { return received_; }

 private:
  // A signal is taken only by the handler that relays it, so one that comes too late stays pending.
  void wait_for_signals() {
    signals_.async_wait(
        asio::posix::descriptor_base::wait_read, [this](const boost::system::error_code& error) {
          if (error) return;
          for (signalfd_siginfo info{}; read(signals_.native_handle(), &info, sizeof info) > 0;)
            relay(static_cast<int>(info.ssi_signo));
          wait_for_signals();
        });
  }

  void relay(int signal) {
    if (signal == SIGTSTP) {
      engine_.pause();
      raise(SIGSTOP);
      engine_.resume();
    } else if (received_.exchange(signal) != 0) {
      die_by(signal);  // the second one does not wait; the keepers end the steps
    } else {
      engine_.interrupt();
    }
  }

  engine::Engine& engine_;
  asio::io_context context_;
  asio::posix::stream_descriptor signals_{context_};
  sigset_t mask_before_{};
  std::atomic<int> received_ = 0;
  std::thread thread_;
};

SignalRelay::SignalRelay(engine::Engine& engine) : listener_(std::make_unique<Listener>(engine)) {}

SignalRelay::~SignalRelay() = default;

int SignalRelay::received() const { return listener_->received(); }

void die_by(int signal) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);
}

}  // namespace cli
