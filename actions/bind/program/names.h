// Names in another language. A name stays C's wherever it can; one that is reserved, or that another
// name already has, gets `_` after it until it is free. Whatever is not an ASCII letter or digit becomes `_`.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actions/bind/program/fit.h"

namespace actions {

// Each list has spaces between its words, which may hold a `*`.
struct Naming {
  std::string_view reserved;
  std::string_view reserved_globals;
  std::string_view reserved_fields;
  std::string_view reserved_parameters;
  bool ignores_case = false;       // then the lists are in lower case
  bool owner_is_reserved = false;  // nothing may be named as its module is, and no parameter as its function
  bool renames_symbols = true;     // a function's name may differ from its symbol
};

// Names that must all differ.
class Scope {
 public:
  Scope(const Naming& naming, std::string_view also_reserved);

  std::string claim(std::string_view wanted);
  // Those that can stay as they are go first, so `in` never takes the name of a real `in_`.
  void claim_all(const std::vector<std::string*>& names);

 private:
  std::string key_of(std::string_view name) const;
  bool is_reserved(std::string_view name) const;

  bool ignores_case_;
  std::string_view reserved_;
  std::string_view also_reserved_;
  std::set<std::string> taken_;
};

// Renames all that is kept, with its fields and parameters. Returns the module's scope.
Scope give_names(Fitted& fitted, const Naming& naming, std::string_view module);

bool is_among(std::string_view words, std::string_view name);

}  // namespace actions
