// A Tenon package as a foreign project finds it: with a CMake package, a .pc file and an archive for each
// library, and with its programs if it is among the [build-dependencies]. Its headers stay where they are.
#pragma once

#include "rules/foreign/project.h"

namespace rules {

// For a dynamic node. `native` is the package's [native].
Provided provide_native(const Target& native, const Context& context);

}  // namespace rules
