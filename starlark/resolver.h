// Finds what each name means, and makes the specification's static checks: no name without a binding, no
// global bound twice, and no statement out of its place. It runs before any of the file does.
#pragma once

#include "starlark/heap.h"
#include "starlark/syntax.h"

namespace starlark {

class Universe;

void resolve(Heap& heap, std::string_view file, Universe& universe, FileSyntax& syntax);

}  // namespace starlark
