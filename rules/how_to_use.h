// The help for a target that lacks a header or a symbol of some library of the build.
#pragma once

#include "rules/infos.h"

namespace rules {

// Adds a note on why `user` does not get `library`, and the line that would give it. `found` is, for example,
// "has it".
void say_how_to_use(const Target& user, const Target& library, const std::string& found,
                    base::Diagnostic& diagnostic);

}  // namespace rules
