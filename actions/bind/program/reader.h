// Reads a C header into the model: all that it and its own includes declare, and those records of
// system headers that this mentions. A system header's typedefs and enums become what they stand for.
#pragma once

#include "actions/bind/program/libclang.h"
#include "actions/bind/program/model.h"

namespace actions {

// If the header does not compile, prints the compiler's words on standard error and throws BLD0005.
Header read_header(const Source& source);

}  // namespace actions
