// The unary and binary operators, on values of any type. Each fails if it does not apply to the types.
#pragma once

#include "starlark/objects.h"
#include "starlark/operator.h"

namespace starlark {

Value unary(Heap& heap, Operator op, const Value& operand);
Value binary(Heap& heap, Operator op, const Value& a, const Value& b);
// The result of `a op= b`, which changes a list, a dict or a set where it is.
Value augment(Heap& heap, Operator op, const Value& a, const Value& b);
bool contains(Heap& heap, const Value& collection, const Value& item);

// Does `text = text + more` if both are strings and nothing else refers to the first, and says whether it
// did. It leaves room to spare, so a string that is built piece by piece takes linear time.
bool append_in_place(Heap& heap, Value& text, const Value& more);

}  // namespace starlark
