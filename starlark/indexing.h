// x[i], x[i] = v and x[start:stop:step], and the same conventions for the methods that take positions.
#pragma once

#include "starlark/objects.h"

namespace starlark {

// The commonest case, for the evaluator to inline; null for any other.
inline Value* plain_list_item(const Value& object, const Value& index) {
  if (!object.is(Kind::List) || !index.is(Kind::Int)) return nullptr;
  const Values& items = object.get<List>().items;
  return static_cast<uint64_t>(index.bits()) < items.size() ? &items[index.bits()] : nullptr;
}

Value get_index(Heap& heap, const Value& object, const Value& index);
void set_index(Heap& heap, const Value& object, const Value& index, const Value& value);
Value slice(Heap& heap, const Value& object, const Value& start, const Value& stop, const Value& step);

// Counts a negative index from the end; fails unless it then names an item.
size_t item_index(Heap& heap, const Value& index, int64_t size);

struct Bounds {
  size_t start;
  size_t size;
};
// The part that [start:stop] would take. Either may be None.
Bounds bounds_of(const Value& start, const Value& stop, size_t size);

}  // namespace starlark
