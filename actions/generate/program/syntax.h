// The names and directives in one line of a template.
#pragma once

#include <optional>
#include <string_view>

namespace actions {

// These remove from `text` what they return, which may be nothing.
std::string_view pop_identifier(std::string_view& text);
// CMake's names may also hold `/`, `.`, `+` and `-`.
std::string_view pop_cmake_name(std::string_view& text);

// As in "  #  undef NAME".
struct Directive {
  std::string_view before;  // all of the line that precedes the word
  std::string_view word;
  std::string_view name;
  std::string_view rest;
};

// The one that opens the line, as the preprocessor would see it.
std::optional<Directive> leading_directive(std::string_view line);
// The first `#word` with a blank after it. CMake looks anywhere in the line, comments included.
std::optional<Directive> find_directive(std::string_view line, std::string_view word);

}  // namespace actions
