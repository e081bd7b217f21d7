// Pascal programs and libraries, which Free Pascal compiles and links in one action.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& pascal_language();

}  // namespace rules
