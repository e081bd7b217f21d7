// Says where a missing header was looked for and, if it exists, what in a manifest would let it be found.
#pragma once

#include <string_view>

#include "rules/context.h"

namespace rules {

// Does nothing unless the compiler's output is about a missing #include.
void explain_missing_include(const SourceInfo& info, const Context& context, std::string_view log,
                             base::Diagnostic& diagnostic);

}  // namespace rules
