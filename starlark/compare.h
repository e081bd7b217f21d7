// Equality, order and hashes, which agree with each other: 1 and 1.0 are one key, and NaN equals itself.
// All three cost steps for what they look at, and fail on values that nest too deeply.
#pragma once

#include "starlark/objects.h"

namespace starlark {

bool equal_in_depth(Heap& heap, const Value& a, const Value& b, size_t depth);

inline bool equal(Heap& heap, const Value& a, const Value& b, size_t depth = 0) {
  if (a.identical(b)) return true;
  if (a.is(Kind::Int) && b.is(Kind::Int)) return false;
  return equal_in_depth(heap, a, b, depth);
}

// Negative, zero or positive. Fails if the two have no order.
int compare(Heap& heap, const Value& a, const Value& b, size_t depth = 0);

uint32_t hash_in_depth(Heap& heap, const Value& value, size_t depth);

inline uint32_t hash_of_int(uint64_t bits) {
  return static_cast<uint32_t>(bits) + static_cast<uint32_t>(bits >> 32) * 0x9e3779b1U;
}

// For tables; the built-in `hash` is another function. Fails if the value is not hashable.
inline uint32_t hash_of(Heap& heap, const Value& value, size_t depth = 0) {
  if (value.is(Kind::Int)) return hash_of_int(value.bits());
  if (value.is(Kind::String) && value.get<String>().hash != 0) return value.get<String>().hash;
  return hash_in_depth(heap, value, depth);
}

}  // namespace starlark
