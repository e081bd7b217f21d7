// Whether an output was built from the commit that its build found checked out.
#pragma once

#include "audit/build_info.h"
#include "audit/objects.h"

namespace audit {

// It asks the user's git. True only if the tracked files are still as the commit has them, and if the steps
// read of the work tree only tracked files, as they are now.
bool is_built_from_commit(const Audit& audit, const BuildInfo& build, const engine::Folders& folders,
                          Objects& objects);

}  // namespace audit
