// Starts one command with its isolation and its filter in place before its first instruction.
#pragma once

#include <sys/types.h>

#include <string>

#include "sandbox/keeper/filter_program.h"
#include "sandbox/protocol.h"

namespace sandbox {

struct Launch {
  const Request& request;
  const FilterProgram& filter;
  Backend backend;
  int layout_fd;  // a root, or a ruleset
  int output_fd;
  std::string folder;
};

// A failure is written to `ending`; the process then ends by itself.
pid_t launch(const Launch& plan, Response& response);

// Nothing if a process can install the filter, else why not.
std::string try_filter(const FilterProgram& filter, bool observe);

}  // namespace sandbox
