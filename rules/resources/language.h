// Windows resource scripts.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& resource_language();

}  // namespace rules
