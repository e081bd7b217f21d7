// Assembly for x86-64 in NASM's syntax, with this machine's `nasm`.
#pragma once

#include "rules/language.h"

namespace rules {

const Language& nasm_language();

}  // namespace rules
