// Turns a resolved syntax tree into code. It finds no errors of its own.
#pragma once

#include <memory>

#include "starlark/code.h"
#include "starlark/heap.h"
#include "starlark/syntax.h"

namespace starlark {

// `module` must outlive the code.
std::unique_ptr<Code> compile(Heap& heap, Module& module, const FunctionSyntax& function);

}  // namespace starlark
