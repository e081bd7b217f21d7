// Runs a test or a bench in a fresh, writable folder that holds its data.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "actions/toolchain/host_files.h"

namespace actions {

struct TestRun {
  bool is_bench = false;
  engine::Input program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;
  std::vector<engine::Input> data;  // by paths within the working folder
  std::chrono::milliseconds timeout{0};
  bool confined = true;  // otherwise it has the machine and the caller's environment
};

engine::Action test_action(HostFiles& host, TestRun run);

}  // namespace actions
