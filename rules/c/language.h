// C, C++, Objective-C and assembly, which the toolchain compiles.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& c_language();

// An object from C that Tenon wrote, at `path`.
engine::Input add_own_object(const std::string& path, std::string source, const Context& context);

}  // namespace rules
