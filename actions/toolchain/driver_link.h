// The command of a link that gcc's or clang's driver starts.
#pragma once

#include "actions/toolchain/toolchain.h"

namespace actions {

LinkCommand driver_link_command(const Platform& platform, const Compiler& driver, const LinkLine& line);

}  // namespace actions
