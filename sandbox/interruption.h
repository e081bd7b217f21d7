// What a signal did to the call that it found a thread in.
#pragma once

#include "sandbox/protocol.h"
#include "sandbox/tracee.h"

namespace sandbox {

// Whether the interrupted call would have waited, had nothing observed it. The step's processes are the
// descendants of `keeper`.
bool is_real_wait(const Tracee& interrupted, Backend backend, pid_t keeper);

// Whether the call gave less than it would have, had it been left to wait.
bool may_be_cut_short(const Tracee& call, int64_t result);

// Of the calls that fail with EINTR whatever the signal, whether this one loses nothing by starting again.
bool waits_without_limit(const Tracee& call);

}  // namespace sandbox
