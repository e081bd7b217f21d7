// The operators that work on values, shared by the syntax, the instructions and their implementation.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace starlark {

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  FloorDivide,
  Remainder,
  BitAnd,
  BitOr,
  BitXor,
  ShiftLeft,
  ShiftRight,
  Invert,
  // From here on, the result is a bool.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  In,
  NotIn,
};

inline constexpr std::array<std::string_view, 20> operator_spellings = {
    "+",  "-", "*",  "/",  "//", "%",  "&", "|",  "^",  "<<",
    ">>", "~", "==", "!=", "<",  "<=", ">", ">=", "in", "not in"};

constexpr std::string_view spelling(Operator op) { return operator_spellings[static_cast<size_t>(op)]; }
constexpr bool is_test(Operator op) { return op >= Operator::Equal; }

}  // namespace starlark
