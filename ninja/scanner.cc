#include "ninja/scanner.h"

#include <fmt/core.h>

#include <algorithm>

namespace ninja {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view path_ends = "$\r\n\0 :|"sv;
constexpr std::string_view value_ends = "$\r\n\0"sv;

bool is_in_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-';
}

}  // namespace

void Scanner::fail_statement(std::string message, std::string help) const {
  throw base::Error("BLD0014", std::move(message), std::move(help), statement_span());
}

void Scanner::fail(std::string message, std::string help) const {
  const auto starts_code_point = [](char c) { return (static_cast<unsigned char>(c) & 0xC0) != 0x80; };
  const auto before = std::ranges::count_if(text_.substr(line_start_, at_ - line_start_), starts_code_point);
  throw base::Error("BLD0014", std::move(message), std::move(help),
                    base::Span{statement_.file, line_, static_cast<uint32_t>(before) + 1});
}

bool Scanner::take_line_end() {
  if (!rest().starts_with('\n') && !rest().starts_with("\r\n")) return false;
  line_start_ = at_ = text_.find('\n', at_) + 1;
  ++line_;
  return true;
}

bool Scanner::take_continuation() {
  if (!rest().starts_with("$\n") && !rest().starts_with("$\r\n")) return false;
  ++at_;
  take_line_end();
  at_ = std::min(text_.find_first_not_of(' ', at_), text_.size());
  return true;
}

void Scanner::skip_spaces() {
  do {
    while (rest().starts_with(' ')) ++at_;
  } while (take_continuation());
}

// A comment is a whole line, with its end.
void Scanner::skip_comments() {
  while (true) {
    const size_t start = text_.find_first_not_of(' ', at_);
    if (start == std::string_view::npos || text_[start] != '#') return;
    at_ = std::min(text_.find_first_of("\n\0"sv, start), text_.size());
    if (!take_line_end()) return;
  }
}

std::string_view Scanner::take_name(bool with_dots) {
  const size_t start = at_;
  while (at_ < text_.size() && (is_in_name(text_[at_]) || (with_dots && text_[at_] == '.'))) ++at_;
  return text_.substr(start, at_ - start);
}

std::optional<std::string_view> Scanner::statement() {
  while (true) {
    skip_comments();
    const size_t start = at_;
    while (rest().starts_with(' ')) ++at_;
    if (take_line_end()) continue;
    if (at_ != start)
      fail("this line is indented, and belongs to nothing", "remove the spaces, or the empty line above");
    if (rest().empty()) return std::nullopt;
    statement_.line = line_;
    return name("a statement");
  }
}

std::string_view Scanner::name(std::string_view what) {
  const std::string_view word = take_name(true);
  if (word.empty()) {
    fail(fmt::format("expected {}", what), rest().starts_with('\t')
                                               ? "write spaces in place of tabs"
                                               : "a name has letters, digits, `_`, `-` and `.`");
  }
  skip_spaces();
  return word;
}

bool Scanner::take(std::string_view sign) {
  const bool is_longer = sign == "|" && (rest().starts_with("||") || rest().starts_with("|@"));
  if (is_longer || !rest().starts_with(sign)) return false;
  at_ += sign.size();
  skip_spaces();
  return true;
}

void Scanner::expect(std::string_view sign) {
  if (!take(sign))
    fail(fmt::format("expected `{}`", sign), "in a path, write a space as `$ ` and a colon as `$:`");
}

void Scanner::expect_line_end() {
  skip_comments();
  while (rest().starts_with(' ')) ++at_;
  if (!take_line_end())
    fail("expected the end of the line", "in a path, write a colon as `$:`; the last line needs its end too");
}

void Scanner::add_escape(Template& text) {
  if (take_continuation()) return;
  ++at_;
  if (rest().starts_with('$') || rest().starts_with(' ') || rest().starts_with(':'))
    return text.add_text(text_.substr(at_++, 1));
  const bool has_braces = rest().starts_with('{');
  if (has_braces) ++at_;
  const std::string_view variable = take_name(has_braces);
  if (variable.empty() || (has_braces && !rest().starts_with('}')))
    fail("this `$` starts no variable", "write `$$` for a dollar");
  if (has_braces) ++at_;
  text.add_variable(variable);
}

Template Scanner::text_until(std::string_view ends) {
  Template text;
  while (true) {
    const size_t end = std::min(text_.find_first_of(ends, at_), text_.size());
    if (end > at_) text.add_text(text_.substr(at_, end - at_));
    at_ = end;
    if (!rest().starts_with('$')) return text;
    add_escape(text);
  }
}

Template Scanner::path() {
  Template text = text_until(path_ends);
  skip_spaces();
  return text;
}

std::vector<Template> Scanner::paths() {
  std::vector<Template> all;
  for (Template next = path(); !next.empty(); next = path()) all.push_back(std::move(next));
  return all;
}

Template Scanner::assigned_value() {
  if (!take("=")) fail("expected `=`", "write NAME = VALUE");
  Template text = text_until(value_ends);
  expect_line_end();
  return text;
}

std::optional<Scanner::Binding> Scanner::binding() {
  skip_comments();
  const std::string_view line = rest().substr(std::min(rest().find_first_not_of(' '), rest().size()));
  if (!rest().starts_with(' ') || line.starts_with('\n') || line.starts_with("\r\n")) return std::nullopt;
  skip_spaces();
  const std::string_view variable = name("a variable");
  return Binding{variable, assigned_value()};
}

}  // namespace ninja
