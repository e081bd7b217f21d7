// Looks for who could define a missing symbol: a package that is not linked, or a library of the system.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rules/context.h"

namespace rules {

// Adds a note and changes the help, if it finds one. `user` is the part that needs the symbol.
void suggest_provider(const std::string& symbol, const LinkInfo& user, const LinkParts& linked,
                      const Context& context, base::Diagnostic& diagnostic);

}  // namespace rules
