// Passes the signals that stop or pause Tenon on to a build's steps, which have no terminal to get them from.
#pragma once

#include <csignal>
#include <exception>
#include <memory>

#include "engine/engine.h"

namespace cli {

// Must be made before the engine starts any thread.
class SignalRelay {
 public:
  explicit SignalRelay(engine::Engine& engine);
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay();

  // The signal that interrupted the build, or 0.
  int received() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

// Unwinds a command that a signal interrupted.
struct Signalled : std::exception {
  explicit Signalled(int number) : signal(number) {}
  const char* what() const noexcept override { return "stopped by a signal"; }
  int signal;
};

// Ends this process as the signal would have, so that a shell or a script sees why.
[[noreturn]] void die_by(int signal);

}  // namespace cli
