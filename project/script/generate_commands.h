// The [generate] tables that have a `command`, which are runs that need no script.
#pragma once

#include <functional>

#include "project/configured_package.h"

namespace project {

// Throws PKG0002.
void add_generate_commands(ConfiguredPackage& package);

// Notes that a run of `user` starts the [bin] of `owner`. `refuse` gets a message and its help, and throws.
BuiltProgram name_program(ConfiguredPackage& user, const Package& owner, const Text& name, bool is_for_build,
                          const std::function<void(const std::string&, const std::string&)>& refuse);

}  // namespace project
