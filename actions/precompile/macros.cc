#include "actions/precompile/macros.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"

namespace actions::precompile {
namespace {

using Kind = Token::Kind;

constexpr Token unknown{"?", Kind::Unknown};

Token token_for(Truth truth) {
  return truth == Truth::Unknown ? unknown : Token{truth == Truth::Yes ? "1" : "0", Kind::Number};
}

bool takes_arguments(TokenSpan definition) {
  return definition.size() > 1 && definition[1] == "(" && !definition[1].follows_space;
}

struct Macro {
  std::vector<std::string_view> parameters;
  bool is_variadic = false;
  TokenSpan body;
};

Macro read_macro(TokenSpan definition) {
  Macro macro;
  size_t at = 1;
  if (takes_arguments(definition)) {
    for (at = 2; at < definition.size() && definition[at] != ")"; ++at) {
      if (definition[at].is_name()) macro.parameters.push_back(definition[at].text);
      if (definition[at] != "...") continue;
      macro.is_variadic = true;
      if (!definition[at - 1].is_name()) macro.parameters.emplace_back("__VA_ARGS__");
    }
    ++at;
  }
  macro.body = definition.subspan(std::min(at, definition.size()));
  return macro;
}

Tokens argument_for(const Macro& macro, size_t parameter, const std::vector<Tokens>& arguments) {
  Tokens tokens = parameter < arguments.size() ? arguments[parameter] : Tokens();
  const bool takes_rest = macro.is_variadic && parameter + 1 == macro.parameters.size();
  for (size_t more = parameter + 1; takes_rest && more < arguments.size(); ++more) {
    tokens.push_back({","});
    base::append(tokens, arguments[more]);
  }
  return tokens;
}

}  // namespace

Truth Meaning::is_defined() const {
  if (definitions.empty() && !may_be_other) return Truth::No;
  return may_be_undefined ? Truth::Unknown : Truth::Yes;
}

void Meaning::add(const Meaning& other) {
  may_be_undefined |= other.may_be_undefined;
  may_be_other |= other.may_be_other;
  for (const TokenSpan definition : other.definitions) {
    const auto is_same = [&](TokenSpan known) {
      return std::ranges::equal(known, definition, {}, &Token::text, &Token::text);
    };
    if (std::ranges::none_of(definitions, is_same)) definitions.push_back(definition);
  }
}

void Expander::spend(size_t steps) {
  constexpr size_t most_steps = 2'000'000;
  steps_ += steps;
  if (steps_ > most_steps) throw TooLarge();
}

std::string_view Expander::keep(std::string text) {
  spend(text.size());
  return texts_.emplace_back(std::move(text));
}

// The next token is the stack's last.
Token Expander::pop(Tokens& stack) {
  while (!stack.empty()) {
    const Token token = stack.back();
    stack.pop_back();
    spend(1);
    if (token.kind != Kind::EndOfMacro) return token;
    active_.pop_back();
  }
  return {"", Kind::EndOfMacro};
}

bool Expander::has_arguments(Tokens& stack) {
  const auto next = std::find_if(stack.rbegin(), stack.rend(),
                                 [](const Token& token) { return token.kind != Kind::EndOfMacro; });
  return next != stack.rend() && *next == "(";
}

Expander::Arguments Expander::read_arguments(Tokens& stack) {
  Arguments arguments(1);
  pop(stack);
  int open = 1;
  for (Token token = pop(stack); token.kind != Kind::EndOfMacro; token = pop(stack)) {
    open += static_cast<int>(token == "(") - static_cast<int>(token == ")");
    if (open == 0) break;
    if (open == 1 && token == ",") {
      arguments.emplace_back();
    } else {
      arguments.back().push_back(token);
    }
  }
  return arguments;
}

Token Expander::read_operator(const Token& name, Tokens& stack) {
  const Tokens operand = has_arguments(stack) ? read_arguments(stack).front() : Tokens{pop(stack)};
  if (name == "defined") {
    if (operand.size() != 1 || !operand.front().is_name()) return unknown;
    const Meaning* meaning = macros_.meaning_of(operand.front().text, false);
    return token_for(meaning == nullptr ? Truth::No : meaning->is_defined());
  }
  std::string header;
  for (const Token& token : operand) header += token.text;
  return token_for(macros_.has_include(header));
}

Tokens Expander::substitute(TokenSpan definition, const Arguments& arguments, bool is_in_code, int depth) {
  const Macro macro = read_macro(definition);
  Tokens result;
  bool was_empty = false;
  for (size_t at = 0; at < macro.body.size(); ++at) {
    const Token& token = macro.body[at];
    const std::string_view before = at > 0 ? macro.body[at - 1].text : "";
    if (token == "##" || (token == "#" && takes_arguments(definition))) continue;
    Tokens part{token == "__VA_OPT__" ? unknown : token};
    if (const auto found = std::ranges::find(macro.parameters, token.text); found != macro.parameters.end()) {
      part = argument_for(macro, found - macro.parameters.begin(), arguments);
      const bool is_pasted = before == "##" || (at + 1 < macro.body.size() && macro.body[at + 1] == "##");
      if (before == "#") {
        part = {{keep("\"" + spelling(part) + "\""), Kind::Quoted}};
      } else if (!is_pasted) {
        part = expand(part, is_in_code, depth + 1);
      }
      if (!part.empty()) part.front().follows_space = token.follows_space;
    }
    spend(part.size());
    const bool pastes =
        before == "##" && !was_empty && !result.empty() && !part.empty() && result.back() != ",";
    was_empty = part.empty() && (before != "##" || was_empty);
    if (pastes) {
      Token& left = result.back();
      if (part.front().kind == Kind::Unknown) left.kind = Kind::Unknown;
      left.text = keep(std::string(left.text).append(part.front().text));
      part.erase(part.begin());
    }
    base::append(result, part);
  }
  return result;
}

// Puts what the name stands for on the stack.
void Expander::replace(const Token& name, const Meaning& meaning, Tokens& stack, bool is_in_code, int depth) {
  const bool is_called =
      (meaning.may_be_other || std::ranges::any_of(meaning.definitions, takes_arguments)) &&
      has_arguments(stack);
  const Arguments arguments = is_called ? read_arguments(stack) : Arguments();
  Tokens all;
  for (const TokenSpan definition : meaning.definitions) {
    if (is_called || !takes_arguments(definition))
      base::append(all, substitute(definition, arguments, is_in_code, depth));
  }
  const bool is_certain =
      meaning.definitions.size() == 1 && !meaning.may_be_undefined && !meaning.may_be_other;
  if (is_in_code && !is_certain) {
    all.push_back(name);
    for (const Tokens& argument : arguments) base::append(all, argument);
  }
  active_.push_back(name.text);
  stack.push_back({"", Kind::EndOfMacro});
  if (!is_in_code && !is_certain) {
    // The source still hears of every name that may be asked about.
    expand(all, false, depth + 1);
    all = {unknown};
  }
  stack.insert(stack.end(), all.rbegin(), all.rend());
}

Tokens Expander::expand(TokenSpan tokens, bool is_in_code, int depth) {
  constexpr size_t deepest = 100;
  if (depth + active_.size() > deepest) throw TooLarge();
  Tokens stack(tokens.rbegin(), tokens.rend());
  Tokens result;
  result.reserve(tokens.size());
  for (Token token = pop(stack); token.kind != Kind::EndOfMacro; token = pop(stack)) {
    if (!is_in_code && (token == "defined" || token == "__has_include")) {
      result.push_back(read_operator(token, stack));
      continue;
    }
    const Meaning* meaning = token.is_name() ? macros_.meaning_of(token.text, is_in_code) : nullptr;
    const bool stays = meaning == nullptr || meaning->is_defined() == Truth::No ||
                       std::ranges::count(active_, token.text) > 0 ||
                       (!meaning->may_be_other &&
                        std::ranges::all_of(meaning->definitions, takes_arguments) && !has_arguments(stack));
    if (stays) {
      result.push_back(token);
    } else {
      if (active_.size() > deepest) throw TooLarge();
      replace(token, Meaning(*meaning), stack, is_in_code, depth);
    }
  }
  return result;
}

}  // namespace actions::precompile
