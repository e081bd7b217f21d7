// Lets a test start a built program as it would any other, also one that needs a runner or libraries beside
// it. A launcher is a shell script that does so.
#pragma once

#include <string>
#include <vector>

#include "actions/test/runner.h"
#include "engine/action.h"

namespace actions {

// What starts the program by its plain name: the program itself, or under a runner its launcher.
std::string start_path(const engine::Input& program, const Runner& runner);

// A launcher that is to lie at `path`. It finds the program from there.
engine::Input launcher(const std::string& path, const engine::Input& program, const Runner& runner);

// What puts the program into the working folder, under its plain name and its own. `for_target` says that
// another program of the target will start it, and no script.
std::vector<engine::Input> working_folder_entries(const engine::Input& program,
                                                  const std::vector<engine::Input>& neighbours,
                                                  const Runner& runner, bool for_target);

}  // namespace actions
