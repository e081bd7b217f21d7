#include "starlark/unicode.h"

#include <algorithm>

namespace starlark {
namespace {

// Every `stride`th code point from `first` to `last`. A case is found by adding `offset`.
struct Run {
  char32_t first;
  char32_t last;
  uint8_t stride;
  int32_t offset;
};

#include "starlark/unicode_tables.inc"

const Run* find_run(std::span<const Run> runs, char32_t code) {
  const auto run =
      std::partition_point(runs.begin(), runs.end(), [&](const Run& at) { return at.last < code; });
  if (run == runs.end() || code < run->first || (code - run->first) % run->stride != 0) return nullptr;
  return &*run;
}

bool is_ascii_lower(char32_t code) { return code >= 'a' && code <= 'z'; }
bool is_ascii_upper(char32_t code) { return code >= 'A' && code <= 'Z'; }
bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace

Point first_wide_point(std::string_view text) {
  constexpr Point invalid{invalid_point, 1};
  constexpr std::array<char32_t, 5> least_by_size{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = std::countl_one(lead);
  if (size < 2 || size > 4 || size > text.size()) return invalid;
  char32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if (!is_continuation(byte)) return invalid;
    code = code << 6 | (byte & 0x3f);
  }
  if (code < least_by_size[size] || code >= invalid_point || is_surrogate(code)) return invalid;
  return {code, size};
}

Point last_point(std::string_view text) {
  size_t size = 1;
  while (size < 4 && size < text.size() && is_continuation(text[text.size() - size])) ++size;
  const Point point = first_point(text.substr(text.size() - size));
  return point.size == size ? point : Point{invalid_point, 1};
}

void append_point(Text& out, char32_t code) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int size = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  out += static_cast<char>(0xff00U >> size | code >> (6 * (size - 1)));
  for (int shift = 6 * (size - 2); shift >= 0; shift -= 6)
    out += static_cast<char>(0x80 | (code >> shift & 0x3f));
}

void append_valid(Text& out, std::string_view text) {
  out.heap.charge(text.size());
  while (!text.empty()) {
    const Point point = first_point(text);
    append_point(out, point.code == invalid_point ? replacement_point : point.code);
    text.remove_prefix(point.size);
  }
}

bool is_letter(char32_t code) {
  return code < 0x80 ? is_ascii_lower(code | 0x20) : find_run(letters, code) != nullptr;
}

bool is_digit(char32_t code) {
  return code < 0x80 ? code >= '0' && code <= '9' : find_run(digits, code) != nullptr;
}

bool is_wide_space(char32_t code) { return find_run(spaces, code) != nullptr; }

Case case_of(char32_t code) {
  if (code < 0x80)
    return is_ascii_lower(code) ? Case::Lower : is_ascii_upper(code) ? Case::Upper : Case::None;
  if (find_run(lower_letters, code) != nullptr) return Case::Lower;
  if (find_run(upper_letters, code) != nullptr) return Case::Upper;
  return find_run(title_letters, code) != nullptr ? Case::Title : Case::None;
}

char32_t to_case(char32_t code, Case wanted) {
  if (code < 0x80) {
    const bool flip = wanted == Case::Lower ? is_ascii_upper(code) : is_ascii_lower(code);
    return flip ? code ^ 0x20 : code;
  }
  const Run* run = wanted == Case::Title ? find_run(to_title, code) : nullptr;
  if (run == nullptr) run = wanted == Case::Lower ? find_run(to_lower, code) : find_run(to_upper, code);
  return run != nullptr ? code + run->offset : code;
}

}  // namespace starlark
