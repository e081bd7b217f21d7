// Parses a file by the grammar of the specification, and stops at the first error.
// It also checks the order of parameters and of arguments, and what may be assigned to.
#pragma once

#include "starlark/heap.h"
#include "starlark/syntax.h"

namespace starlark {

// The tree points into `source`.
FileSyntax parse(Heap& heap, std::string_view file, std::string_view source);

}  // namespace starlark
