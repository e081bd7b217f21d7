// Values as text. A list or dict that contains itself shows as [...] or {...} where it recurs.
#pragma once

#include <string>

#include "starlark/heap.h"

namespace starlark {

void append_str(Text& out, const Value& value);
void append_repr(Text& out, const Value& value);
// The start of the repr, for a message.
std::string brief(Heap& heap, const Value& value);

}  // namespace starlark
