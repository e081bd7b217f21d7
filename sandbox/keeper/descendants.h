// Every process that a command started, however it detached itself. The keeper is either process 1 of
// their namespace or their subreaper, so each of them stays its descendant.
#pragma once

namespace sandbox {

void signal_descendants(int signal);
// Returns when none is left.
void end_descendants();

}  // namespace sandbox
