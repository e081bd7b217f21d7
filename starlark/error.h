// How every part of the language fails: with a base::Error of code BLD0002.
// Code that works on values knows no place in the source; the evaluator adds that and the call stack.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.h"

namespace starlark {

inline constexpr std::string_view error_code = "BLD0002";

// A span without its file.
struct Position {
  uint32_t line = 1;
  uint32_t column = 1;
  uint32_t width = 1;

  base::Span in(std::string_view file) const { return {std::string(file), line, column, width}; }
};

// A part of a message: text or a whole number.
struct Piece {
  Piece(const char* text) : text(text) {}
  Piece(std::string_view text) : text(text) {}
  Piece(const std::string& text) : text(text) {}
  template <std::integral Number>
  Piece(Number number) : number(static_cast<int64_t>(number)), is_number(true) {}

  std::string_view text;
  int64_t number = 0;
  bool is_number = false;
};
using Message = std::initializer_list<Piece>;

std::string concatenate(Message message);

[[noreturn, gnu::cold]] void fail(Message message, std::string_view help = {});
[[noreturn, gnu::cold]] void fail_at(std::string_view file, Position at, Message message,
                                     std::string_view help = {});

// "did you mean 'x'?", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

}  // namespace starlark
