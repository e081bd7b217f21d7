// Integers of any size. Arguments are Int or BigInt, and a result is an Int whenever it fits one.
// A result of more than `Limits::integer_bits` is an error, found before the work where that is large.
#pragma once

#include <string>

#include "starlark/heap.h"
#include "starlark/operator.h"

namespace starlark {

// Any arithmetic but `/`. The caller has refused a zero divisor and a negative shift.
Value big_arithmetic(Heap& heap, Operator op, const Value& a, const Value& b);
int big_compare(Heap& heap, const Value& a, const Value& b);
bool is_negative(const Value& integer);
uint32_t big_hash(Heap& heap, const Value& big);

// The nearest float, which may be infinite.
double big_to_float(Heap& heap, const Value& big);
// `whole` is finite, and too large for an Int.
Value big_from_float(Heap& heap, double whole);

// `digits` are valid in `base`.
Value big_from_digits(Heap& heap, std::string_view digits, int base);
// `base` is 8, 10 or 16.
std::string big_to_digits(Heap& heap, const Value& big, int base);

}  // namespace starlark
