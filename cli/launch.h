// What `run`, `watch run` and `debug` share: how a built program is started outside the sandbox.
#pragma once

#include <string>
#include <vector>

#include "actions/test/runner.h"
#include "cli/builder.h"

namespace cli {

// Checks that the command line means one program, and finds what runs it. Throws CLI0001 and ENV0006.
actions::Runner runner_for(const Options& options);

struct BuiltProgram {
  std::string path;                    // absolute
  std::vector<std::string> variables;  // that it gets, unless the user has set them
};

// After a good build for Goal::Run that selected a [bin].
BuiltProgram built_program(Builder& builder);

void set_unless_set(const std::vector<std::string>& variables);

// Goes back to the folder that the command was typed in, and shows this process the paths of the sandbox that
// a foreign project's programs hold. The process must have one thread.
void enter_programs_folder(const Options& options, const engine::Folders& folders);

// Replaces this process.
[[noreturn]] void become(const std::vector<std::string>& command);
[[noreturn]] void become(const BuiltProgram& program, const actions::Runner& runner, const Options& options,
                         const engine::Folders& folders);

}  // namespace cli
