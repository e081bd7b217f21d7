// The Landlock back end: a layout becomes a ruleset that grants its sources one by one.
#pragma once

#include <string>

#include "base/file.h"
#include "sandbox/protocol.h"

namespace sandbox {

// Throws when the kernel has no Landlock.
int landlock_version();

base::Fd landlock_ruleset(const std::string& slot, const Request& request);

// For the command's process: it allocates nothing, and is false with `errno` on failure.
bool enter_ruleset(int ruleset_fd);

}  // namespace sandbox
