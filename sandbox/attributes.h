// Changes of mode, owner and time under Landlock, which does not govern them.
//
// Checking the path and letting the call go on would let the process change the path in between. So the
// observer opens the file, checks where that is, and makes the change itself.
#pragma once

#include <string>
#include <vector>

#include "sandbox/tracee.h"

namespace sandbox {

// Returns the call's `errno`, or 0. `writable` are the real folders below which a change is allowed.
int set_attributes(const Tracee& tracee, const Call& call, const std::string& path,
                   const std::vector<std::string>& writable);

}  // namespace sandbox
