// Takes the text of a map apart. Each function removes what it reads, and is inline since a map may have
// millions of lines.
#pragma once

#include <charconv>
#include <cstdint>
#include <string_view>

namespace actions::scan {

// A carriage return is part of a name.
inline std::string_view line(std::string_view& text) {
  const std::string_view first = text.substr(0, text.find('\n'));
  text.remove_prefix(first.size() + (first.size() < text.size() ? 1 : 0));
  return first;
}

// `start` and all up to the end of `later`, which lies in the same text.
inline std::string_view through(std::string_view start, std::string_view later) {
  return {start.begin(), later.end()};
}

inline bool skip(std::string_view& text, std::string_view start) {
  if (!text.starts_with(start)) return false;
  text.remove_prefix(start.size());
  return true;
}

inline size_t spaces(std::string_view& text) {
  const size_t before = text.size();
  while (skip(text, "        ")) {
  }
  while (skip(text, " ")) {
  }
  return before - text.size();
}

// Up to 16 digits, after any spaces.
inline bool hex(std::string_view& text, uint64_t& value) {
  spaces(text);
  size_t count = 0;
  for (value = 0; count < text.size() && count < 16; ++count) {
    const unsigned digit = static_cast<unsigned char>(text[count]) - '0';
    const unsigned letter = (static_cast<unsigned char>(text[count]) | 0x20U) - 'a';
    if (digit > 9 && letter > 5) break;
    value = value << 4U | (digit <= 9 ? digit : letter + 10);
  }
  text.remove_prefix(count);
  return count > 0;
}

// The same, with "0x".
inline bool prefixed_hex(std::string_view& text, uint64_t& value) {
  spaces(text);
  return skip(text, "0x") && hex(text, value);
}

inline bool hex_or_decimal(std::string_view& text, uint64_t& value) {
  spaces(text);
  if (skip(text, "0x")) return hex(text, value);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  text.remove_prefix(end - text.begin());
  return error == std::errc();
}

}  // namespace actions::scan
