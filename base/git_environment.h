// The environment for running the user's `git`.
#pragma once

#include <string>
#include <vector>

namespace base {

// Ours, without the variables that tie git to one repository. Git sets those for a hook, which may run Tenon.
std::vector<std::string> git_environment();

}  // namespace base
