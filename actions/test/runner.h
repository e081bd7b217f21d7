// What runs a program that was built for another system.
#pragma once

#include <string>
#include <vector>

#include "actions/toolchain/platform.h"
#include "engine/reads.h"

namespace actions {

struct Runner {
  std::vector<std::string> command;  // to go before the program; empty if it runs by itself
  std::vector<std::string> environment;
  std::vector<std::string> sandbox_environment;  // more, where there is no home
  std::vector<std::string> folders;              // that it reads, beyond the system's own
};

// `chosen` is the user's command, if any. Throws ENV0006.
Runner find_runner(const Platform& platform, const std::string& chosen, engine::Reads& reads);

}  // namespace actions
