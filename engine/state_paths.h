// What a state file says that its build looked at, also in steps that failed.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/stamp.h"

namespace engine {

// Each path with the stamp that it had. None if the file is absent or damaged.
std::vector<std::pair<std::string, base::Stamp>> paths_in_state(const std::string& file);

}  // namespace engine
