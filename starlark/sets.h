// The algebra of sets, behind both their operators and their methods.
#pragma once

#include "starlark/heap.h"
#include "starlark/operator.h"

namespace starlark {

// A new set of the items of any iterable.
Value set_of(Heap& heap, const Value& items);
// Does `set op= other` for |, &, ^ and -. `other` is any iterable, and may be the set itself.
void update_set(Heap& heap, Operator op, const Value& set, const Value& other);

}  // namespace starlark
