// Finds the names that the code of an output may use. An optimiser can dissolve a function in its caller and
// record nothing, so the link's dropping of the function's own copy proves nothing if linked code names it.
// It reads tokens alone, and errs towards too many.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actions/precompile/source_text.h"
#include "base/text.h"

namespace audit {

class NameUses {
 public:
  struct Source {
    std::string_view path;
    bool is_c = false;
    bool is_header = false;  // of the project or a dependency
  };

  void scan(const actions::precompile::SourceText& text, Source source);
  // After all scans: follows the uses from the functions and variables with these identifiers.
  void follow(std::span<const std::string> present, bool has_cxx);

  bool is_used(std::string_view identifier) const;
  // Whether other units than the one with its symbol may have its code.
  bool is_defined_in_header(std::string_view identifier) const;

 private:
  using Id = uint32_t;
  using Tokens = std::span<const actions::precompile::Token* const>;

  // What stands outside any function, up to its `;` or to the end of its body.
  struct Declaration {
    std::vector<Id> declared;
    std::vector<Id> named;
    bool is_function = false;
    bool has_body = false;
    bool counts = false;
  };
  struct Name {
    std::vector<uint32_t> definitions;
    std::vector<Id> expansion;    // of a macro
    std::vector<Id> in_macros;    // whose text has it
    std::vector<Id> other_names;  // macros that stand for it alone
    bool is_macro = false;
    bool takes_arguments = false;
    bool makes_code = false;  // a macro with a body or an initialiser
    bool is_in_header = false;
    bool is_used = false;
  };

  Id id_of(std::string_view name);
  std::vector<Id> names_in(Tokens tokens);
  void scan_macro(actions::precompile::TokenSpan tokens);
  void scan_code(Tokens code, Source source);
  void add(Tokens head, Tokens body, Source source);
  void find_macros_that_make_code();
  // Each of these adds to `used_`, and does so only once.
  void count(Declaration& declaration);
  void count_definitions(Name& name);
  void expand(Name& macro);

  base::TextMap<Id> ids_;
  std::vector<Name> names_;
  std::vector<Declaration> declarations_;
  std::vector<uint32_t> unconditional_;  // declarations that need no caller
  std::vector<Id> used_;                 // and not yet followed
};

}  // namespace audit
