// UTF-8, and the classes and cases of code points. The tables are built in, so no locale or library of
// the machine changes what a script computes. A case maps one code point to one: 'ß' has no upper case.
#pragma once

#include <string_view>

#include "starlark/heap.h"

namespace starlark {

// Stands for one byte that is not part of valid UTF-8. It is in no class and has no case.
inline constexpr char32_t invalid_point = 0x110000;
inline constexpr char32_t replacement_point = 0xfffd;

struct Point {
  char32_t code;
  size_t size;  // in bytes
};

// `text` is not empty for any of these.
Point first_wide_point(std::string_view text);
inline Point first_point(std::string_view text) {
  const auto byte = static_cast<uint8_t>(text[0]);
  return byte < 0x80 ? Point{byte, 1} : first_wide_point(text);
}
Point last_point(std::string_view text);

inline bool is_surrogate(char32_t code) { return code >= 0xd800 && code <= 0xdfff; }
void append_point(Text& out, char32_t code);
// With U+FFFD for each byte that is not part of valid UTF-8.
void append_valid(Text& out, std::string_view text);

bool is_letter(char32_t code);
bool is_digit(char32_t code);
bool is_wide_space(char32_t code);
inline bool is_space(char32_t code) {
  return code < 0x80 ? code == ' ' || (code >= '\t' && code <= '\r') : is_wide_space(code);
}

enum class Case : uint8_t { None, Lower, Upper, Title };
Case case_of(char32_t code);
char32_t to_case(char32_t code, Case wanted);

}  // namespace starlark
