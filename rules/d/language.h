// D, which LDC compiles to objects for the toolchain to link.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& d_language();

}  // namespace rules
