// Runs a test of CTest's or Meson's with its fixtures, and judges it as those tools would.
//
// The arguments are one command after another, each as options with a value, then `--run COUNT` and its
// words:
//
//   --role setup|before           the last has no role, and is the test. A failed `setup` fails the test
//   unrun.
//   --folder DIR                  to start in
//   --set NAME=VALUE              a variable
//   --modify NAME=OPERATION:VALUE as CTest's ENVIRONMENT_MODIFICATION
//   --require FILE                that must be there
//   --pass, --fail, --skip REGEX  what its output may hold, in CMake's syntax
//   --pass-status, --skip-status N
//   --expect failure|any-failure  it must fail; only with the second may it crash
//   --protocol tap
#pragma once

#include "actions/toolchain/link_line.h"

namespace actions {

// Returns 0 for a pass, 77 for a skip, and anything else for a failure.
int run_test(const Words& arguments);

}  // namespace actions
