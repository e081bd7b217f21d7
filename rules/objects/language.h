// Object files among the sources, which are linked as they are.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& object_language();

}  // namespace rules
