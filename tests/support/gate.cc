#include "support/gate.h"

#include <chrono>
#include <csignal>
#include <stdexcept>

#include "support/files.h"
#include "support/process.h"

namespace tenon::test {

// Longer than a test waits for anything, yet a step that is left behind does end.
Gate::Gate() : seconds_{"300." + unique_word().substr(1)} {}

// The subshell swallows the shell's remark that its child was killed.
std::string Gate::command() const { return "(sleep " + seconds_ + "; true) 2>&-\n"; }

std::vector<pid_t> Gate::waiting() const { return processes_with(seconds_); }

void Gate::wait_for_step() const {
  if (!eventually([this] { return !waiting().empty(); })) {
    throw std::runtime_error("no step came to the gate");
  }
}

void Gate::release() const {
  for (const pid_t process : waiting()) {
    kill(process, SIGKILL);
    eventually([process] { return !is_alive(process); });
  }
}

void Gate::open() {
  opener_ = std::jthread{[this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      release();
      std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
  }};
}

}  // namespace tenon::test
