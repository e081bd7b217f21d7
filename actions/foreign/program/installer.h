// Runs a project's install command, and readies what it put in $DESTDIR for the store, which keeps neither
// modes nor absolute links.
#pragma once

#include "actions/foreign/driver.h"

namespace actions {

// Returns the command's status. Unusual modes go to `modes_file`, and links become relative.
int run_install(const Words& command);

}  // namespace actions
