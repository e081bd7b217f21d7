// Turns a resolved syntax tree into code. It finds no errors of its own.
#pragma once

#include <memory>

#include "rules/starlark/code.h"
#include "rules/starlark/heap.h"
#include "rules/starlark/syntax.h"

namespace starlark {

// `module` must outlive the code.
std::unique_ptr<Code> compile(Heap& heap, Module& module, const FunctionSyntax& function);

}  // namespace starlark
