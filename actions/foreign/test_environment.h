// The variables of a test of CTest's or Meson's.
#pragma once

#include "actions/toolchain/link_line.h"

namespace actions {

// Of `assignments`, the last for each name counts, and a bare name unsets. `changes` are as in CTest's
// ENVIRONMENT_MODIFICATION.
Words test_environment(const Words& assignments, const Words& changes);

}  // namespace actions
