#include "audit/internal_names.h"

#include <utility>

namespace audit {

using actions::precompile::Line;
using actions::precompile::Token;

void InternalNames::scan(const actions::precompile::SourceText& source, bool is_c_source) {
  Tokens code;
  for (const Line& line : source.lines()) {
    if (line.kind == Line::Kind::Define && line.tokens.size() == 2 && line.tokens[1].is_name())
      renamings_.emplace(line.tokens[0].text, line.tokens[1].text);
    for (const Token& token : line.tokens) {
      if (line.kind == Line::Kind::Code) code.push_back(&token);
      // zlib says `local` for `static`.
      if (line.kind == Line::Kind::Define && token.is_name() && &token != line.tokens.data())
        macros_with_[std::string(token.text)].emplace(line.tokens.front().text);
    }
  }
  scan_functions(code, is_c_source);
  scan_variables(code, is_c_source);
}

void InternalNames::note_words_before(const Tokens& code, size_t name) {
  constexpr size_t most_words = 16;
  for (size_t word = name; word > 0 && name - word < most_words; --word) {
    const Token& before = *code[word - 1];
    if (before == ";" || before == "{" || before == "}" || before == "=") break;
    if (before.is_name()) after_word_[std::string(before.text)].emplace(code[name]->text);
  }
}

void InternalNames::scan_functions(const Tokens& code, bool is_c_source) {
  std::vector<size_t> open;
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    if (*code[at] == "(") open.push_back(at);
    if (*code[at] != ")" || open.empty()) continue;
    const size_t start = open.back();
    open.pop_back();
    if (start == 0 || !code[start - 1]->is_name()) continue;
    const Token& next = *code[at + 1];
    const bool is_definition = next == "{" || next == ":" || next == "->" || next.is_name();
    if (!is_c_source && is_definition) certain_.emplace(code[start - 1]->text);
    // An earlier declaration may be the one that says `static`.
    if (is_c_source && (is_definition || next == ";")) note_words_before(code, start - 1);
  }
}

void InternalNames::scan_variables(const Tokens& code, bool is_c_source) {
  std::vector<bool> braces;  // whether each that is open belongs to a function or a type
  size_t depth = 0;
  bool opens_namespace = false;
  for (size_t at = 0; at + 1 < code.size(); ++at) {
    const Token& token = *code[at];
    if (token == "namespace" || (token == "extern" && code[at + 1]->kind == Token::Kind::Quoted)) {
      opens_namespace = true;
    } else if (token == ";" || token == "(") {
      opens_namespace = false;
    } else if (token == "{") {
      braces.push_back(!std::exchange(opens_namespace, false));
      depth += braces.back() ? 1 : 0;
    } else if (token == "}" && !braces.empty()) {
      depth -= braces.back() ? 1 : 0;
      braces.pop_back();
    } else if (token.is_name() && (*code[at + 1] == "=" || *code[at + 1] == "[" ||
                                   (depth == 0 && is_c_source && *code[at + 1] == ";"))) {
      // In C++, a constant outside any function is internal too.
      if (depth == 0 && !is_c_source)
        certain_.emplace(token.text);
      else
        note_words_before(code, at);
    }
  }
}

std::vector<std::string> InternalNames::all() const {
  std::set<std::string> names = certain_;
  std::set<std::string> seen;
  for (std::vector<std::string> words{"static", "inline", "__inline", "__inline__", "constexpr"};
       !words.empty();) {
    const std::string word = std::move(words.back());
    words.pop_back();
    if (!seen.insert(word).second) continue;
    if (const auto found = after_word_.find(word); found != after_word_.end())
      names.insert(found->second.begin(), found->second.end());
    if (const auto found = macros_with_.find(word); found != macros_with_.end())
      words.insert(words.end(), found->second.begin(), found->second.end());
  }
  for (const auto& [macro, name] : renamings_) {
    if (names.contains(macro)) names.insert(name);
  }
  return {names.begin(), names.end()};
}

}  // namespace audit
