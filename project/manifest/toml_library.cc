// toml++'s own code, compiled once. Debian's shared library would bring the shared libstdc++ to every start.
#include "project/manifest/toml_library.h"

// Some of what its parser asserts is false of bad input that it goes on to refuse. Under NDEBUG it would let
// the compiler assume those things.
#undef NDEBUG
#define TOML_ASSERT(condition) static_assert(true)
#define TOML_IMPLEMENTATION
#include <toml++/toml.h>

#include "base/diagnostic.h"

namespace project {
namespace {

constexpr char32_t stand_in_plane = 0xD0000;

bool needs_stand_in(char32_t c) {
  return (c >= 0xA1 && c <= 0x499) || (c >= 0x2C5E && c <= 0x3057 && c != 0x3000) ||
         (c >= 0xFB26 && c <= 0xFEFE);
}

bool is_stand_in(char32_t c) { return c >= stand_in_plane && needs_stand_in(c - stand_in_plane); }

// Of a code point outside ASCII.
std::string to_utf8(char32_t c) {
  const size_t size = c < 0x800 ? 2 : c < 0x10000 ? 3 : 4;
  std::string bytes(size, '\0');
  for (size_t at = size - 1; at > 0; --at, c >>= 6) bytes[at] = static_cast<char>(0x80 | (c & 0x3F));
  bytes[0] = static_cast<char>((0xF00 >> size) | c);
  return bytes;
}

// Replaces each code point outside ASCII. Bytes that are not UTF-8 stay, for the parser to refuse.
template <class Replace>
std::string replace_code_points(std::string_view text, const Replace& replace) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text.front());
    const std::string_view bytes = text.substr(0, first < 0xC0 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4);
    char32_t c = first & (0x7F >> bytes.size());
    for (const char byte : bytes.substr(1)) c = c << 6 | (byte & 0x3F);
    if (c >= 0x80 && to_utf8(c) == bytes) {
      result += to_utf8(replace(c));
      text.remove_prefix(bytes.size());
    } else {
      result += text.front();
      text.remove_prefix(1);
    }
  }
  return result;
}

}  // namespace

std::string for_parser(std::string_view text, const std::string& file) {
  bool holds_stand_in =
      text.find("\\U000D") != std::string_view::npos || text.find("\\U000d") != std::string_view::npos;
  std::string result = replace_code_points(text, [&](char32_t c) {
    holds_stand_in = holds_stand_in || is_stand_in(c);
    return needs_stand_in(c) ? c + stand_in_plane : c;
  });
  if (!holds_stand_in) return result;
  throw base::Error("PKG0001", "'" + file + "' holds a code point from U+D0000 to U+DFFFF",
                    "remove it: Unicode has no characters there");
}

std::string from_parser(std::string_view text) {
  return replace_code_points(text, [](char32_t c) { return is_stand_in(c) ? c - stand_in_plane : c; });
}

}  // namespace project
