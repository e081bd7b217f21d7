// Finds the names that sources give to static and inline functions and to constants. An optimiser may leave
// no trace of those, so their absence from an output proves nothing. It reads tokens alone, and errs towards
// too many.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "actions/precompile/source_text.h"

namespace audit {

class InternalNames {
 public:
  // In C++ and in a header, every function that is defined counts.
  void scan(const actions::precompile::SourceText& source, bool is_c_source);
  // In order.
  std::vector<std::string> all() const;

 private:
  using Tokens = std::vector<const actions::precompile::Token*>;

  void scan_functions(const Tokens& code, bool is_c_source);
  void scan_variables(const Tokens& code, bool is_c_source);
  void note_words_before(const Tokens& code, size_t name);

  std::set<std::string> certain_;
  std::set<std::pair<std::string, std::string>> renamings_;   // macros that stand for one name, and that name
  std::map<std::string, std::set<std::string>> after_word_;   // the names that are declared after each word
  std::map<std::string, std::set<std::string>> macros_with_;  // the macros whose text has each word
};

}  // namespace audit
