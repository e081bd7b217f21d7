// Runs a test or a bench in a fresh, writable folder that holds its data.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "actions/test/runner.h"
#include "actions/toolchain/toolchain.h"

namespace actions {

struct TestRun {
  bool is_bench = false;
  engine::Input program;
  std::vector<engine::Input> neighbours;  // in the program's folder
  Runner runner;
  Instrumentation instrumentation = Instrumentation::None;
  bool needs_only_libc = false;
  Words host_folders;
  Words arguments;
  std::map<std::string, std::string> environment;
  std::vector<engine::Input> data;  // by paths within the working folder
  std::chrono::milliseconds timeout{0};
  bool confined = true;  // otherwise it has the machine and the caller's environment
};

// Under coverage, its output is the folder of counts.
engine::Action test_action(Toolchain& toolchain, HostFiles host, TestRun run);

// What makes a sanitizer name files and lines. `root` is where the commands' relative paths start.
Words sanitizer_environment(Toolchain& toolchain, Instrumentation instrumentation, const std::string& root);

}  // namespace actions
