// Ints and floats: their arithmetic, their exact order, and their text. No locale affects the text.
#pragma once

#include "starlark/heap.h"
#include "starlark/operator.h"

namespace starlark {

inline bool is_int(const Value& value) { return value.is(Kind::Int) || value.is(Kind::BigInt); }
inline bool is_number(const Value& value) { return is_int(value) || value.is(Kind::Float); }

template <class Number>
int three_way(Number a, Number b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

// Of two numbers. Nullopt if the operator is for ints and one is a float.
std::optional<Value> arithmetic(Heap& heap, Operator op, const Value& a, const Value& b);
Value negate(Heap& heap, const Value& number);
int compare_numbers(Heap& heap, const Value& a, const Value& b);

// Fails if an int is too large.
double to_float(Heap& heap, const Value& number);
// Fails if the number is not finite.
Value truncate(Heap& heap, double number);
// The nearest that fits, for an index or a count.
int64_t clamp_int(const Value& integer);

// 36 for what is no digit in any base.
int digit_value(char digit);
// As `int(text, base)` and `float(text)` read it; nullopt if it is malformed.
std::optional<Value> parse_int(Heap& heap, std::string_view text, int base);
std::optional<double> parse_float(std::string_view text);

void append_int(Text& out, const Value& integer, int base = 10);
// `style` is 'e', 'f' or 'g', as in a `%` conversion.
void append_float(Text& out, double number, char style = 'g');

}  // namespace starlark
