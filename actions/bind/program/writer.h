// What the writers share. A writer says what its language can hold and which words it reserves, and
// spells a Module, in which all is already chosen, ordered and named. It never has to refuse anything.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "actions/bind/program/fit.h"
#include "actions/bind/program/languages.h"
#include "actions/bind/program/model.h"
#include "actions/bind/program/names.h"

namespace actions {

struct Module {
  using List = std::vector<const Declaration*>;

  std::string name;
  System system;
  std::string library;       // as it was given; empty for none
  std::string library_file;  // as the target calls it
  const Declarations& all;
  Scope scope;  // copy it to claim names of the writer's own
  List types;   // each before its users, but for pointers to records
  List constants;
  List variables;
  List functions;

  const std::string& name_of(const Type& named) const { return all[named.named].name; }
};

struct Writer {
  std::string_view comment;
  Naming naming;
  Abilities (*abilities)(const System&);
  std::string (*write)(const Module&);
  bool states_name = false;  // a module does, in its text
};

Writer lyric_writer();
Writer d_writer();
Writer pascal_writer();
Writer xtlang_writer();
Writer tape_writer();
Writer python_writer();

struct Request {
  std::string header;
  std::string module;
  std::string library;
  std::vector<std::pair<std::string, std::string>> shown;  // prefixes of paths, and what to print for them
};

struct Binding {
  std::string text;
  std::string symbols;  // SYMBOL, FILE, LINE and COLUMN, with tabs between, for each function and variable
};

// `language` is a row of `binding_languages`.
Binding write_binding(const Header& header, const BindingLanguage& language, const Request& request);

// An empty line, then the text that `spell` makes of each declaration; nothing if there is none.
template <class Spell>
std::string section(const Module::List& declarations, const Spell& spell) {
  std::string text = declarations.empty() ? "" : "\n";
  for (const Declaration* declaration : declarations) text += spell(*declaration);
  return text;
}

// What `spell` makes of each parameter's index, and then `...` if `dots` is set and the signature has them.
template <class Spell>
std::string parameter_list(const Type& signature, std::string_view separator, bool dots, const Spell& spell) {
  std::string text;
  for (size_t i = 0; i < signature.parameter_count(); ++i) {
    if (i != 0) text += separator;
    text += spell(i);
  }
  return dots && signature.is_variadic ? text.append(separator).append("...") : text;
}

}  // namespace actions
