// Tells a call that a signal found waiting for the observer from one that was waiting for something real.
#pragma once

#include "sandbox/protocol.h"
#include "sandbox/tracee.h"

namespace sandbox {

// Whether the interrupted call would have waited, had nothing observed it. The step's processes are the
// descendants of `keeper`.
bool is_real_wait(const Tracee& interrupted, Backend backend, pid_t keeper);

}  // namespace sandbox
