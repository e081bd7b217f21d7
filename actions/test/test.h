// Runs a test or a bench in a fresh, writable folder that holds its data.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "actions/test/runner.h"
#include "actions/toolchain/toolchain.h"

namespace actions {

// As under Automake and Meson.
inline constexpr int skip_status = 77;

struct TestRun {
  bool is_bench = false;
  // The built programs that it starts, and the libraries beside them. Without a `command` it runs the first.
  std::vector<engine::Input> programs;
  std::vector<engine::Input> neighbours;
  std::vector<size_t> linked_programs;  // those of `programs` that the working folder gets, as ./NAME
  // Its first word is an absolute path of this machine, one of `data`, or a `program_word`.
  Words command;
  Runner runner;
  Instrumentation instrumentation = Instrumentation::None;
  bool needs_only_libc = false;
  Words host_folders;
  Words arguments;
  std::map<std::string, std::string> environment;
  std::vector<engine::Input> data;  // by paths within the working folder
  std::chrono::milliseconds timeout{0};
  bool confined = true;  // otherwise it has the machine and the caller's environment
  unsigned retries = 0;
  unsigned repeat = 1;
  bool reruns = false;
  bool captures = true;
  // Where the program lies, or would if the test had one. A failed run's files are kept beside that place.
  // Without a `command` it may be left empty.
  std::string place;
};

// What stands for one of `programs` in a command, an argument or a variable: an absolute path that starts the
// program, under the runner if there is one.
std::string program_word(const engine::Input& program, const Runner& runner);

engine::Policy test_policy(const TestRun& run);

// Under coverage, its first output is the folder of counts. It may read a script among the data, so it is for
// a dynamic node. Throws PKG0002 and TST0005.
engine::Action test_action(Toolchain& toolchain, HostFiles host, TestRun run);

// What makes a sanitizer name files and lines. `root` is where the commands' relative paths start.
Words sanitizer_environment(Toolchain& toolchain, Instrumentation instrumentation, const std::string& root);

}  // namespace actions
