#include "audit/name_uses.h"

#include <algorithm>
#include <utility>

#include "base/path.h"

namespace audit {
namespace {

using actions::precompile::Line;
using actions::precompile::Token;
using Tokens = std::span<const Token* const>;

// C++ calls these without naming them, in a range `for`, a structured binding or a coroutine.
constexpr std::string_view called_implicitly[] = {"begin",
                                                  "end",
                                                  "get",
                                                  "await_ready",
                                                  "await_suspend",
                                                  "await_resume",
                                                  "await_transform",
                                                  "initial_suspend",
                                                  "final_suspend",
                                                  "get_return_object",
                                                  "return_value",
                                                  "return_void",
                                                  "yield_value",
                                                  "unhandled_exception"};

// Parentheses follow these in the head of a function, but they are not its name.
constexpr std::string_view specifiers[] = {"__attribute__", "__declspec", "alignas", "decltype",
                                           "noexcept",      "requires",   "throw"};

bool has(Tokens tokens, std::string_view text) {
  return std::ranges::any_of(tokens, [&](const Token* token) { return *token == text; });
}

// From `struct`, `class` or `union` on; empty without one.
Tokens class_head(Tokens head) {
  const auto is_key = [](const Token* token) {
    return *token == "struct" || *token == "class" || *token == "union";
  };
  return {std::ranges::find_if(head, is_key), head.end()};
}

// Whether the braces after it hold declarations.
bool opens_scope(Tokens head) {
  if (has(head, "namespace") || (!head.empty() && head.back()->text.starts_with("\"C"))) return true;
  return !has(head, "(") && !has(head, "=") && !class_head(head).empty();
}

// As `int f(a) int a`, up to the first `;` of a definition without a prototype.
bool is_old_style_head(Tokens head) {
  return std::ranges::adjacent_find(head, [](const Token* one, const Token* next) {
           return *one == ")" && next->is_name();
         }) != head.end();
}

// The size of the block that `code` starts with, or 0 if it does not end.
size_t block_size(Tokens code) {
  size_t depth = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    if (*code[at] == "{") ++depth;
    if (*code[at] == "}" && --depth == 0) return at + 1;
  }
  return 0;
}

}  // namespace

NameUses::Id NameUses::id_of(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  names_.emplace_back();
  return ids_[std::string(name)] = names_.size() - 1;
}

std::vector<NameUses::Id> NameUses::names_in(Tokens tokens) {
  std::vector<Id> names;
  for (const Token* token : tokens) {
    if (token->is_name()) names.push_back(id_of(token->text));
    if (token->kind == Token::Kind::Quoted && base::contains(token->text, "."))
      names.push_back(id_of(base::basename(actions::precompile::unquoted(token->text))));
  }
  std::ranges::sort(names);
  names.resize(names.size() - std::ranges::unique(names).size());
  return names;
}

void NameUses::scan(const actions::precompile::SourceText& text, Source source) {
  std::vector<const Token*> code;
  for (const Line& line : text.lines()) {
    if (line.kind == Line::Kind::Define && !line.tokens.empty()) scan_macro(line.tokens);
    if (line.kind != Line::Kind::Code && line.kind != Line::Kind::Include) continue;
    for (const Token& token : line.tokens) code.push_back(&token);
  }
  // A header without a guard may be a part of a body, which then names it as it would a macro.
  if (source.is_header && !text.is_guarded()) {
    const Id header = id_of(base::basename(source.path));
    const std::vector<Id> names = names_in(code);
    base::append(names_[header].expansion, names);
  }
  scan_code(code, source);
}

void NameUses::scan_macro(actions::precompile::TokenSpan tokens) {
  const Id macro = id_of(tokens.front().text);
  names_[macro].is_macro = true;
  names_[macro].takes_arguments |= tokens.size() > 1 && tokens[1] == "(" && !tokens[1].follows_space;
  for (const Token& token : tokens.subspan(1)) {
    names_[macro].makes_code |= token == "{" || token == "=";
    if (!token.is_name()) continue;
    const Id name = id_of(token.text);
    names_[macro].expansion.push_back(name);
    names_[name].in_macros.push_back(macro);
    if (tokens.size() == 2) names_[name].other_names.push_back(macro);
  }
}

void NameUses::scan_code(Tokens code, Source source) {
  Tokens old_style_head;
  size_t scopes = 0;
  size_t start = 0;
  for (size_t at = 0; at < code.size(); ++at) {
    const Token& token = *code[at];
    if (token != ";" && token != "{" && token != "}") continue;
    const Tokens head = code.subspan(start, at - start);
    const bool is_body = token == "{" && !opens_scope(head);
    const Tokens body = code.subspan(at, is_body ? block_size(code.subspan(at)) : 0);
    // Where the branches of an #if each open or close a block, nothing tells what lies in which function.
    if (is_body ? body.empty() : token == "}" && scopes == 0) {
      add({}, code, source);
      return;
    }
    // A class's constructors and destructor run without being named, as may the arguments of its bases.
    if (token == "{" && !is_body && !source.is_c) base::append(used_, names_in(class_head(head)));
    add(is_body && head.empty() ? old_style_head : head, body, source);
    if (is_body) {
      old_style_head = {};
      at += body.size() - 1;
    } else if (token != ";") {
      scopes = token == "{" ? scopes + 1 : scopes - 1;
    } else if (is_old_style_head(head)) {
      old_style_head = head;
    }
    start = at + 1;
  }
  add(code.subspan(start), {}, source);
}

void NameUses::add(Tokens head, Tokens body, Source source) {
  if (head.empty() && body.empty()) return;
  Declaration declaration;
  bool is_function = false;
  bool is_initialised = false;
  int depth = 0;
  for (size_t at = 0; at < head.size(); ++at) {
    const Token& token = *head[at];
    depth += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    is_initialised |= depth == 0 && token == "=";
    if (!token.is_name() || std::ranges::count(specifiers, token.text) > 0) continue;
    const auto ahead = [&](size_t by) { return at + by < head.size() ? head[at + by]->text : ""; };
    const std::string_view next = ahead(1);
    // In `int (*table[])(int)`, the name is inside the parentheses.
    const bool is_declarator = next == "[" ? depth == 0 || !is_function
                                           : depth == 0 && (next == "=" || (next == "(" && ahead(2) != "*"));
    // The `=` before a function's name is that of a template's default.
    const bool is_declared =
        is_declarator && (!is_initialised || next == "=" || (!body.empty() && next == "("));
    (is_declared ? declaration.declared : declaration.named).push_back(id_of(token.text));
    is_function |= is_declared && next == "(";
    // As in `Type variable(call());`, and in a default argument.
    if (depth > 0 && !source.is_c && (next == "(" || *head[at - 1] == "="))
      used_.push_back(id_of(token.text));
    if (depth > 0 && token.text.ends_with("alias") && next == "(")
      used_.push_back(id_of(actions::precompile::unquoted(ahead(2))));
    if (is_declared && is_initialised) declaration.named.push_back(declaration.declared.back());
  }
  base::append(declaration.named, names_in(body));

  declaration.is_function = is_function;
  declaration.has_body = !body.empty() || is_initialised;
  if (declaration.has_body) {
    // In C++, an initialiser may run although its variable is gone.
    // A head that starts with a comma is the rest of one such as `Type::Type() : a{1}, b(2)`.
    if (declaration.declared.empty() || (!source.is_c && (is_initialised || !is_function)) ||
        has(head, "operator") || *head.front() == ",")
      unconditional_.push_back(declarations_.size());
    for (const Id name : declaration.declared) {
      names_[name].definitions.push_back(declarations_.size());
      names_[name].is_in_header |= source.is_header;
    }
  }
  declarations_.push_back(std::move(declaration));
}

void NameUses::find_macros_that_make_code() {
  std::vector<Id> unread;
  for (Id name = 0; name < names_.size(); ++name) {
    if (names_[name].makes_code) unread.push_back(name);
  }
  while (!unread.empty()) {
    const Id name = unread.back();
    unread.pop_back();
    for (const Id macro : names_[name].in_macros) {
      if (!std::exchange(names_[macro].makes_code, true)) unread.push_back(macro);
    }
  }
}

void NameUses::count(Declaration& declaration) {
  if (std::exchange(declaration.counts, true)) return;
  base::append(used_, declaration.named);
  for (const Id name : declaration.declared) {
    if (names_[name].takes_arguments) expand(names_[name]);
  }
}

void NameUses::expand(Name& macro) { base::append(used_, std::exchange(macro.expansion, {})); }

void NameUses::count_definitions(Name& name) {
  for (const uint32_t index : std::exchange(name.definitions, {})) count(declarations_[index]);
  for (const Id macro : std::exchange(name.other_names, {})) {
    for (const uint32_t index : std::exchange(names_[macro].definitions, {})) count(declarations_[index]);
  }
}

void NameUses::follow(std::span<const std::string> present, bool has_cxx) {
  if (has_cxx) {
    for (const std::string_view name : called_implicitly) used_.push_back(id_of(name));
  }
  find_macros_that_make_code();
  for (const uint32_t index : unconditional_) count(declarations_[index]);
  // What a macro defines has a name that the tokens do not show.
  for (Declaration& declaration : declarations_) {
    const auto makes_code = [&](Id name) { return names_[name].makes_code; };
    const auto hides_name = [&](Id name) {
      return declaration.is_function ? names_[name].takes_arguments : names_[name].is_macro;
    };
    if (declaration.has_body ? std::ranges::any_of(declaration.declared, hides_name)
                             : std::ranges::any_of(declaration.declared, makes_code) ||
                                   std::ranges::any_of(declaration.named, makes_code))
      count(declaration);
  }
  for (const std::string& identifier : present) {
    if (const auto found = ids_.find(identifier); found != ids_.end())
      count_definitions(names_[found->second]);
  }
  while (!used_.empty()) {
    Name& name = names_[used_.back()];
    used_.pop_back();
    name.is_used = true;
    expand(name);
    count_definitions(name);
  }
}

bool NameUses::is_used(std::string_view identifier) const {
  const auto found = ids_.find(identifier);
  return found != ids_.end() && names_[found->second].is_used;
}

bool NameUses::is_defined_in_header(std::string_view identifier) const {
  const auto found = ids_.find(identifier);
  return found != ids_.end() && names_[found->second].is_in_header;
}

}  // namespace audit
