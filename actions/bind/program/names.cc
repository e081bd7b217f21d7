#include "actions/bind/program/names.h"

#include <algorithm>
#include <cctype>
#include <tuple>

#include "base/glob.h"
#include "base/text.h"

namespace actions {
namespace {

std::string as_identifier(std::string_view text) {
  std::string name(text);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "_");
  return name;
}

void name_fields(Record& record, const Naming& naming) {
  std::vector<std::string*> names;
  for (const bool anonymous : {false, true}) {
    for (Field& field : record.fields) {
      if (field.is_anonymous == anonymous) names.push_back(&field.name);
    }
  }
  Scope(naming, naming.reserved_fields).claim_all(names);
}

void name_parameters(Declaration& function, const Naming& naming) {
  Scope scope(naming, naming.reserved_parameters);
  if (naming.owner_is_reserved) scope.claim(function.name);
  std::vector<std::string*> names;
  for (std::string& name : function.parameters) {
    if (!name.empty()) names.push_back(&name);
  }
  scope.claim_all(names);
  for (size_t i = 0; i < function.parameters.size(); ++i) {
    if (function.parameters[i].empty()) function.parameters[i] = scope.claim("p" + std::to_string(i));
  }
}

}  // namespace

Scope::Scope(const Naming& naming, std::string_view also_reserved)
    : ignores_case_(naming.ignores_case), reserved_(naming.reserved), also_reserved_(also_reserved) {}

std::string Scope::key_of(std::string_view name) const {
  return ignores_case_ ? base::lower_case(name) : std::string(name);
}

bool Scope::is_reserved(std::string_view name) const {
  const std::string key = key_of(name);
  return is_among(reserved_, key) || is_among(also_reserved_, key);
}

std::string Scope::claim(std::string_view wanted) {
  std::string name = as_identifier(wanted);
  if (is_reserved(name)) name += '_';
  while (!taken_.insert(key_of(name)).second) name += '_';
  return name;
}

void Scope::claim_all(const std::vector<std::string*>& names) {
  std::vector<std::string*> changing;
  for (std::string* name : names) {
    const bool stays =
        *name == as_identifier(*name) && !is_reserved(*name) && taken_.insert(key_of(*name)).second;
    if (!stays) changing.push_back(name);
  }
  for (std::string* name : changing) *name = claim(*name);
}

Scope give_names(Fitted& fitted, const Naming& naming, std::string_view module) {
  Declarations& all = fitted.declarations;
  std::vector<DeclarationId> by_right = fitted.kept;
  std::ranges::sort(by_right, {},
                    [&](DeclarationId id) { return std::tuple(all[id].name_origin, all[id].kind, id); });
  std::vector<std::string*> names;
  names.reserve(by_right.size());
  for (const DeclarationId id : by_right) names.push_back(&all[id].name);

  Scope scope(naming, naming.reserved_globals);
  if (naming.owner_is_reserved) scope.claim(module);
  scope.claim_all(names);
  for (const DeclarationId id : fitted.kept) {
    name_fields(all[id].record, naming);
    name_parameters(all[id], naming);
  }
  return scope;
}

bool is_among(std::string_view words, std::string_view name) {
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (word == name || (base::has_wildcard(word) && base::name_matches(word, name))) return true;
    words.remove_prefix(std::min(word.size() + 1, words.size()));
  }
  return false;
}

}  // namespace actions
