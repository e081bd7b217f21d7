// Every process that a command started, however it detached itself. The keeper is either process 1 of
// their namespace or their subreaper, so each of them stays its descendant.
#pragma once

namespace sandbox {

// Returns in a child, which is to be the keeper. The caller stays behind only to end what that leaves, should
// it be killed: outside a PID namespace, the kernel would let those processes live.
void become_watched_subreaper();

void signal_descendants(int signal);
// Returns when none is left.
void end_descendants();

}  // namespace sandbox
