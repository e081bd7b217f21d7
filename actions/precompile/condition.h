// The value of an #if.
#pragma once

#include "actions/precompile/macros.h"

namespace actions::precompile {

// Of tokens whose macros have been expanded. It is unknown if it depends on an unknown token, on the sign or
// the width of a number, or if it is no expression.
Truth evaluate(TokenSpan condition);

}  // namespace actions::precompile
