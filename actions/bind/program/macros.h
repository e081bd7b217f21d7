// A header's own macros as constants. The compiler evaluates each one as it stands at the header's end,
// so a value is what compiled C would see on the target. Any other macro comes with an obstacle, except
// one that is empty, undefined again, or defined as its own name.
#pragma once

#include "actions/bind/program/libclang.h"
#include "actions/bind/program/model.h"

namespace actions {

// `unit` is the parse of `source`.
Declarations read_macros(const Source& source, const Unit& unit);

}  // namespace actions
