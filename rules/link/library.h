// The forms in which others can link a member's library: `--lib`, `--lib --shared` and `install`.
#pragma once

#include "rules/context.h"

namespace rules {

// The headers that its users get, by their paths below include/.
std::map<std::string, RootedPath> public_headers(const LinkInfo& library);

// Adds to the plan its headers, and the form that the request or its table asks for. False if it has neither
// code nor headers. Throws PKG0022 if another library of the plan has another header of the same name.
bool add_library(const Target& library, const Context& context, Plan& plan);

}  // namespace rules
