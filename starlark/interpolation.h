// The two ways to fill a template: the `%` operator and the `format` method.
#pragma once

#include "starlark/call.h"
#include "starlark/heap.h"

namespace starlark {

Value interpolate(Heap& heap, std::string_view format, const Value& operand);
Value string_format(const Call& call);

}  // namespace starlark
