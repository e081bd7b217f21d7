// Turns source text into tokens, one at a time, with indentation as Indent and Outdent.
// It skips a BOM, takes CRLF for a line end, and counts columns in code points.
#pragma once

#include <string_view>
#include <vector>

#include "starlark/heap.h"

namespace starlark {

enum class TokenKind : uint8_t { End, Newline, Indent, Outdent, Name, Literal, Symbol };

// A Symbol is a keyword or punctuation, known by its text.
struct Token {
  TokenKind kind = TokenKind::End;
  Position at;
  std::string_view text;
  Value value;  // of a Literal

  bool is(std::string_view symbol) const { return kind == TokenKind::Symbol && text == symbol; }
};

bool is_identifier(std::string_view text);

class Scanner {
 public:
  Scanner(Heap& heap, std::string_view file, std::string_view source);
  Token next();

  Position here() const { return {line_, column_, 1}; }

 private:
  struct Bracket {
    std::string_view text;
    Position at;
  };

  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  std::string_view take(size_t bytes);
  bool at_line_end() const { return peek() == '\n' || (peek() == '\r' && peek(1) == '\n'); }
  void take_line_end() { take(peek() == '\r' ? 2 : 1); }
  void skip_blanks();
  void read_indentation();
  Token read_token();
  Token read_word();
  Token read_punctuation();
  Value read_number();
  Value read_string(size_t prefix_size);
  void read_escape(Text& out, bool is_bytes);
  void read_raw_escape(Text& out, char quote);
  char32_t read_hex(size_t count, Position escape);

  Heap& heap_;
  std::string_view file_;
  std::string_view rest_;
  uint32_t line_ = 1;
  uint32_t column_ = 1;
  bool at_line_start_ = true;
  int pending_indents_ = 0;  // negative for outdents
  std::vector<uint32_t> indents_{1};
  std::vector<Bracket> brackets_;
};

}  // namespace starlark
