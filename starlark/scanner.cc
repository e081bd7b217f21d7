#include "starlark/scanner.h"

#include <algorithm>

#include "starlark/number.h"
#include "starlark/objects.h"
#include "starlark/repr.h"
#include "starlark/unicode.h"

namespace starlark {
namespace {

constexpr std::string_view keywords[] = {"and", "break",  "continue", "def", "elif", "else", "for",   "if",
                                         "in",  "lambda", "load",     "not", "or",   "pass", "return"};

struct Reserved {
  std::string_view word;
  std::string_view help;
};
constexpr Reserved reserved_words[] = {
    {"as"},
    {"assert", "write: if not condition: fail(message)"},
    {"async"},
    {"await"},
    {"class", "group values with struct(name = value)"},
    {"del", "remove an item with .pop()"},
    {"except"},
    {"finally"},
    {"from", "use load(\"file.star\", \"name\")"},
    {"global"},
    {"import", "use load(\"file.star\", \"name\")"},
    {"is", "compare with == or !="},
    {"nonlocal"},
    {"raise", "call fail(message)"},
    {"try"},
    {"while", "loop over a range, and leave with break"},
    {"with"},
    {"yield"},
};

bool is_decimal(char byte) { return digit_value(byte) < 10; }
bool is_quote(char byte) { return byte == '"' || byte == '\''; }

size_t word_size(std::string_view text) {
  size_t size = 0;
  while (size < text.size()) {
    const Point point = first_point(text.substr(size));
    if (point.code != '_' && !is_letter(point.code) && (size == 0 || !is_digit(point.code))) break;
    size += point.size;
  }
  return size;
}

size_t punctuation_size(std::string_view text) {
  const char first = text[0];
  const auto among = [&](std::string_view set) { return set.find(first) != std::string_view::npos; };
  if (among("()[]{},;:.~")) return 1;
  if (!among("+-*/%&|^<>=!")) return 0;
  const size_t size = among("*/<>") && text.size() > 1 && text[1] == first ? 2 : 1;
  if (text.size() > size && text[size] == '=' && !text.starts_with("**")) return size + 1;
  return first == '!' ? 0 : size;
}

}  // namespace

bool is_identifier(std::string_view text) { return !text.empty() && word_size(text) == text.size(); }

Scanner::Scanner(Heap& heap, std::string_view file, std::string_view source)
    : heap_(heap), file_(file), rest_(source) {
  if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
}

std::string_view Scanner::take(size_t bytes) {
  const std::string_view taken = rest_.substr(0, bytes);
  rest_.remove_prefix(taken.size());
  for (const char byte : taken) {
    if (byte == '\n') {
      ++line_;
      column_ = 1;
    } else if ((byte & 0xc0) != 0x80) {
      ++column_;
    }
  }
  return taken;
}

void Scanner::skip_blanks() {
  while (true) {
    if (at_line_end()) {
      if (brackets_.empty()) return;
      take_line_end();
    } else if (peek() == ' ' || peek() == '\t' || peek() == '\r') {
      take(1);
    } else if (peek() == '#') {
      while (!rest_.empty() && !at_line_end()) take(1);
    } else if (rest_.starts_with("\\\n") || rest_.starts_with("\\\r\n")) {
      take(1);
      take_line_end();
    } else {
      return;
    }
  }
}

// Goes to the first token of the next line that has one.
void Scanner::read_indentation() {
  Position start;
  bool has_tab = false;
  while (true) {
    while (peek() == ' ') take(1);
    start = here();
    has_tab = peek() == '\t';
    skip_blanks();
    if (!at_line_end()) break;
    take_line_end();
  }
  if (rest_.empty()) {
    start.column = 1;
  } else if (has_tab) {
    fail_at(file_, start, {"a tab cannot indent a line"}, "indent with spaces");
  }
  if (start.column > indents_.back()) {
    indents_.push_back(start.column);
    pending_indents_ = 1;
  }
  for (; start.column < indents_.back(); --pending_indents_) indents_.pop_back();
  if (start.column != indents_.back()) fail_at(file_, start, {"this indentation matches no enclosing block"});
}

Token Scanner::next() {
  if (at_line_start_ && pending_indents_ == 0) {
    read_indentation();
    at_line_start_ = rest_.empty();
    if (rest_.empty() && pending_indents_ == 0) return {TokenKind::End, here()};
  }
  if (pending_indents_ != 0) {
    const bool in = pending_indents_ > 0;
    pending_indents_ += in ? -1 : 1;
    return {in ? TokenKind::Indent : TokenKind::Outdent, here()};
  }
  skip_blanks();
  Position at = here();
  if (rest_.empty() || at_line_end()) {
    if (!brackets_.empty())
      fail_at(file_, brackets_.back().at, {"this '", brackets_.back().text, "' is never closed"});
    take_line_end();
    at_line_start_ = true;
    return {TokenKind::Newline, at};
  }
  Token token = read_token();
  if (line_ == at.line) at.width = column_ - at.column;
  token.at = at;
  return token;
}

Token Scanner::read_token() {
  const auto literal = [](Value value) { return Token{TokenKind::Literal, {}, {}, std::move(value)}; };
  if (is_decimal(peek()) || (peek() == '.' && is_decimal(peek(1)))) return literal(read_number());
  const std::string_view word = rest_.substr(0, word_size(rest_));
  if (is_quote(peek(word.size())) &&
      (word.empty() || word == "r" || word == "b" || word == "rb" || word == "br")) {
    return literal(read_string(word.size()));
  }
  return word.empty() ? read_punctuation() : read_word();
}

Token Scanner::read_word() {
  Position at = here();
  const std::string_view word = take(word_size(rest_));
  for (const Reserved& reserved : reserved_words) {
    if (word != reserved.word) continue;
    at.width = word.size();
    fail_at(file_, at, {"'", word, "' is a reserved word with no meaning in Starlark"}, reserved.help);
  }
  const bool is_keyword = std::find(std::begin(keywords), std::end(keywords), word) != std::end(keywords);
  return {is_keyword ? TokenKind::Symbol : TokenKind::Name, {}, word};
}

Token Scanner::read_punctuation() {
  const Position at = here();
  const size_t size = punctuation_size(rest_);
  if (size == 0) {
    const Point point = first_point(rest_);
    if (point.code == invalid_point) fail_at(file_, at, {"the file is not valid UTF-8"});
    fail_at(file_, at,
            {"unexpected character ", brief(heap_, make_string(heap_, rest_.substr(0, point.size)))});
  }
  const std::string_view text = take(size);
  if (text == "(" || text == "[" || text == "{") brackets_.push_back({text, at});
  if ((text == ")" || text == "]" || text == "}") && !brackets_.empty()) brackets_.pop_back();
  return {TokenKind::Symbol, {}, text};
}

Value Scanner::read_number() {
  Position at = here();
  size_t size = 0;
  const auto skip_digits = [&](int base) {
    while (digit_value(peek(size)) < base) ++size;
  };
  bool is_float = false;
  const int mark = peek() == '0' ? peek(1) | 0x20 : 0;
  // "0or 1" is a zero and a keyword.
  if (mark == 'x' || mark == 'b' || (mark == 'o' && peek(2) != 'r')) {
    size = 2;
    skip_digits(mark == 'x' ? 16 : 10);
  } else {
    skip_digits(10);
    if (peek(size) == '.') {
      is_float = true;
      ++size;
      skip_digits(10);
    }
    const size_t sign = peek(size + 1) == '+' || peek(size + 1) == '-' ? 1 : 0;
    if ((peek(size) | 0x20) == 'e' && is_decimal(peek(size + 1 + sign))) {
      is_float = true;
      size += 1 + sign;
      skip_digits(10);
    }
  }
  const std::string_view text = take(size);
  at.width = size;
  if (is_float) {
    if (const auto number = parse_float(text)) return Value::real(*number);
    fail_at(file_, at, {"this number is too large for a float"});
  }
  if (size > 1 && text[0] == '0' && is_decimal(text[1])) {
    fail_at(file_, at, {"a number cannot start with 0"}, "an octal number starts with 0o");
  }
  if (auto number = parse_int(heap_, text, 0)) return std::move(*number);
  fail_at(file_, at, {"malformed number"});
}

Value Scanner::read_string(size_t prefix_size) {
  const Position at = here();
  const std::string_view prefix = take(prefix_size);
  const bool is_raw = prefix.find('r') != std::string_view::npos;
  const bool is_bytes = prefix.find('b') != std::string_view::npos;
  const std::string_view quote = take(peek(1) == peek() && peek(2) == peek() ? 3 : 1);
  Text out(heap_);
  while (!rest_.starts_with(quote)) {
    if (rest_.empty() || rest_ == "\\" || (at_line_end() && quote.size() == 1)) {
      fail_at(file_, at, {"this string is never closed"});
    }
    if (at_line_end()) {
      take_line_end();
      out += '\n';
    } else if (peek() != '\\') {
      const Point point = first_point(rest_);
      if (point.code == invalid_point) fail_at(file_, here(), {"the file is not valid UTF-8"});
      out += take(point.size);
    } else if (is_raw) {
      read_raw_escape(out, quote[0]);
    } else {
      read_escape(out, is_bytes);
    }
  }
  take(quote.size());
  return is_bytes ? make_bytes(heap_, out.view()) : make_string(out);
}

void Scanner::read_raw_escape(Text& out, char quote) {
  take(1);
  if (peek() != quote) out += '\\';
  if (at_line_end()) {
    take_line_end();
    out += '\n';
  } else if (peek() == quote || peek() == '\\') {
    out += take(1);
  }
}

void Scanner::read_escape(Text& out, bool is_bytes) {
  constexpr std::string_view names = "abfnrtv\\'\"";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\'\"";
  const Position at{line_, column_, 2};
  take(1);
  const char mark = peek();
  if (at_line_end()) {
    take_line_end();
  } else if (const size_t index = names.find(mark); index != std::string_view::npos) {
    take(1);
    out += meanings[index];
  } else if (mark == 'u' || mark == 'U') {
    const char32_t code = read_hex(mark == 'u' ? 4 : 8, at);
    if (code >= invalid_point || is_surrogate(code))
      fail_at(file_, at, {"this escape is no Unicode code point"});
    append_point(out, code);
  } else if (mark == 'x' || digit_value(mark) < 8) {
    char32_t code = mark == 'x' ? read_hex(2, at) : 0;
    for (int i = 0; mark != 'x' && i < 3 && digit_value(peek()) < 8; ++i)
      code = code * 8 + digit_value(take(1)[0]);
    if (code > 255) fail_at(file_, at, {"this escape is more than a byte"});
    if (code > 127 && !is_bytes) {
      fail_at(file_, at, {"this escape is not ASCII"},
              "write a code point as \\uXXXX, or use a bytes literal");
    }
    out += static_cast<char>(code);
  } else {
    fail_at(file_, at, {"unknown escape sequence"},
            "write a backslash as \\\\, or use a raw string: r\"...\"");
  }
}

// Reads the letter of an escape and the digits after it.
char32_t Scanner::read_hex(size_t count, Position escape) {
  take(1);
  char32_t code = 0;
  for (size_t i = 0; i < count; ++i) {
    if (digit_value(peek()) >= 16)
      fail_at(file_, escape, {"this escape needs ", count, " hexadecimal digits"});
    code = code * 16 + digit_value(take(1)[0]);
  }
  return code;
}

}  // namespace starlark
