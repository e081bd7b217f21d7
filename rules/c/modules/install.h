// What `install` ships of a library's C++20 modules. A compiled interface suits one compiler and one set of
// flags, so a user of the library compiles the interfaces again. It gets their sources, those of the modules
// that they import, and the headers of this build that any of them includes.
#pragma once

#include "rules/context.h"

namespace rules {

// Throws engine::NotReady.
std::vector<project::InstalledModules> install_modules(const Target& library, const std::string& maker,
                                                       const Context& context, Plan& plan);

}  // namespace rules
