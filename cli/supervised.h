// A program that runs beside `watch`, on its terminal and in its process group.
//
// Between the two is a supervisor, the subreaper of all that the program starts. It ends those processes when
// it is told to, and when Tenon dies in any way.
#pragma once

#include <sys/types.h>
#include <termios.h>

#include <functional>
#include <optional>

#include "cli/console.h"

namespace cli {

class Supervised {
 public:
  // The process must have one thread. `become` is called in the program's process, and replaces it or throws.
  Supervised(const std::function<void()>& become, Console& console);
  Supervised(const Supervised&) = delete;
  Supervised& operator=(const Supervised&) = delete;
  // Returns when the program and all its descendants have ended.
  ~Supervised();

 private:
  pid_t supervisor_ = 0;
  std::optional<termios> terminal_;  // as the program found it
};

}  // namespace cli
