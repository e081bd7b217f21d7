// Keeps a command within the system's limit on arguments.
#pragma once

#include <string>
#include <vector>

#include "engine/action.h"

namespace actions {

// Adds the words to the command or, if they are many, as a response file at `path`, which is an exact input.
void add_arguments(engine::Action& action, const std::vector<std::string>& words, const std::string& path);

}  // namespace actions
