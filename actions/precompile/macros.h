// The macros at a point in a unit, as far as they can be known without the compiler, and their expansion.
//
// After a conditional that only the compiler can decide, a macro may have any of several meanings.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "actions/precompile/source_text.h"

namespace actions::precompile {

enum class Truth : uint8_t { No, Yes, Unknown };

struct Meaning {
  std::vector<TokenSpan> definitions;  // each from the macro's name on
  bool may_be_undefined = true;
  bool may_be_other = false;  // it may have a definition that is not known

  Truth is_defined() const;
  void add(const Meaning& other);
};

// What an expansion asks about.
class MacroSource {
 public:
  MacroSource() = default;
  MacroSource(const MacroSource&) = delete;
  MacroSource& operator=(const MacroSource&) = delete;
  virtual ~MacroSource() = default;

  // It holds until the next call. Null if the name is surely no macro. In code, only the unit's own macros
  // matter.
  virtual const Meaning* meaning_of(std::string_view name, bool is_in_code) = 0;
  virtual Truth has_include(std::string_view quoted_name) = 0;
};

// Thrown for a unit that takes too long to follow, or nests too deeply.
struct TooLarge : std::exception {};

class Expander {
 public:
  explicit Expander(MacroSource& macros) : macros_(macros) {}

  // With a number or an unknown token in place of each `defined` and `__has_include`, and an unknown token in
  // place of a macro that has several meanings.
  Tokens expand_directive(TokenSpan tokens) { return expand(tokens, false, 0); }
  // With the expansion of each of a macro's meanings, one after another.
  Tokens expand_code(TokenSpan tokens) { return expand(tokens, true, 0); }

  void spend(size_t steps);

 private:
  using Arguments = std::vector<Tokens>;

  Tokens expand(TokenSpan tokens, bool is_in_code, int depth);
  Token read_operator(const Token& name, Tokens& stack);
  bool has_arguments(Tokens& stack);
  Arguments read_arguments(Tokens& stack);
  Tokens substitute(TokenSpan definition, const Arguments& arguments, bool is_in_code, int depth);
  void replace(const Token& name, const Meaning& meaning, Tokens& stack, bool is_in_code, int depth);
  Token pop(Tokens& stack);
  std::string_view keep(std::string text);

  MacroSource& macros_;
  std::vector<std::string_view> active_;
  std::deque<std::string> texts_;
  size_t steps_ = 0;
};

}  // namespace actions::precompile
