#include "actions/bind/program/literals.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "base/text.h"

namespace actions {
namespace {

// `point` is a byte and the continuation bytes after it.
bool is_printable(std::string_view point) {
  const auto first = static_cast<unsigned char>(point[0]);
  if (point.size() == 1) return first >= ' ' && first < 0x7f;
  const size_t size = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
  if (first < 0xc0 || first >= 0xf8 || point.size() != size) return false;
  uint32_t code = first & (0x7f >> size);
  for (const char c : point.substr(1)) code = code << 6 | (c & 0x3f);
  constexpr uint32_t least[] = {0xa0, 0x800, 0x10000};
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  // Line and paragraph separators end a comment in D; the marks after them turn the text's direction.
  const bool is_layout = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code >= least[size - 2] && code <= 0x10ffff && (code & 0xfffe) != 0xfffe && !is_surrogate &&
         !is_layout;
}

std::string hex_escape(char c) { return fmt::format("\\x{:02x}", static_cast<unsigned char>(c)); }

std::string quoted(std::string_view text, bool keeps_utf8) {
  constexpr std::string_view meanings = "\\\"\n\r\t";
  constexpr std::string_view letters = "\\\"nrt";
  std::string literal = "\"";
  for (const char c : text) {
    if (const size_t index = meanings.find(c); index != std::string_view::npos) {
      literal += {'\\', letters[index]};
    } else if (keeps_utf8 || is_printable({&c, 1})) {
      literal += c;
    } else {
      literal += hex_escape(c);
    }
  }
  return literal + '"';
}

}  // namespace

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    const std::string_view point = base::pop_code_point(text);
    if (!is_printable(point) && point != "\n" && point != "\r" && point != "\t") return false;
  }
  return true;
}

std::string quoted_bytes(std::string_view bytes) { return quoted(bytes, false); }
std::string quoted_text(std::string_view text) { return quoted(text, true); }

std::string one_line(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::string_view point = base::pop_code_point(text);
    if (is_printable(point)) {
      line += point;
    } else {
      for (const char c : point) line += hex_escape(c);
    }
  }
  return line;
}

std::string float_literal(double value, uint64_t size, bool may_have_exponent) {
  std::array<char, 400> digits{};  // the least double has 324 after the point
  const std::chars_format format = may_have_exponent ? std::chars_format::general : std::chars_format::fixed;
  char* const end = size == sizeof(float)
                        ? std::to_chars(digits.begin(), digits.end(), static_cast<float>(value), format).ptr
                        : std::to_chars(digits.begin(), digits.end(), value, format).ptr;
  const std::string text(digits.data(), end);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string plain_literal(const Value& value, const Type& type) {
  if (const auto* text = std::get_if<std::string>(&value)) return quoted_text(*text);
  if (const auto* real = std::get_if<double>(&value)) return float_literal(*real, type.size, false);
  if (const auto* natural = std::get_if<uint64_t>(&value)) return std::to_string(*natural);
  return std::to_string(std::get<int64_t>(value));
}

}  // namespace actions
