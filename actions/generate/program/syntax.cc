#include "actions/generate/program/syntax.h"

#include <algorithm>
#include <cctype>

namespace actions {
namespace {

constexpr size_t npos = std::string_view::npos;
constexpr std::string_view blanks = " \t";

std::string_view pop_word(std::string_view& text, std::string_view signs) {
  const auto* end = std::ranges::find_if_not(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || signs.find(c) != npos;
  });
  const std::string_view word(text.begin(), end);
  text.remove_prefix(word.size());
  return word;
}

bool skip_blanks(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of(blanks), text.size());
  text.remove_prefix(count);
  return count > 0;
}

std::optional<Directive> directive_at(std::string_view line, size_t hash) {
  Directive directive{.rest = line.substr(hash + 1)};
  skip_blanks(directive.rest);
  directive.before = line.substr(0, line.size() - directive.rest.size());
  directive.word = pop_identifier(directive.rest);
  if (!skip_blanks(directive.rest)) return std::nullopt;
  directive.name = pop_identifier(directive.rest);
  return directive;
}

}  // namespace

std::string_view pop_identifier(std::string_view& text) { return pop_word(text, "_"); }

std::string_view pop_cmake_name(std::string_view& text) { return pop_word(text, "_/.+-"); }

std::optional<Directive> leading_directive(std::string_view line) {
  const size_t start = line.find_first_not_of(blanks);
  return start != npos && line[start] == '#' ? directive_at(line, start) : std::nullopt;
}

std::optional<Directive> find_directive(std::string_view line, std::string_view word) {
  for (size_t hash = line.find('#'); hash != npos; hash = line.find('#', hash + 1)) {
    const std::optional<Directive> directive = directive_at(line, hash);
    if (directive && directive->word == word) return directive;
  }
  return std::nullopt;
}

}  // namespace actions
