#include "actions/precompile/unit_state.h"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/text.h"

namespace actions::precompile {
namespace {

// The compiler does not list these among its macros.
std::optional<Meaning> built_in_meaning(std::string_view name) {
  constexpr std::string_view known[] = {"__BASE_FILE__",
                                        "__COUNTER__",
                                        "__DATE__",
                                        "__FILE_NAME__",
                                        "__FILE__",
                                        "__FLT_EVAL_METHOD__",
                                        "__INCLUDE_LEVEL__",
                                        "__LINE__",
                                        "__TIMESTAMP__",
                                        "__TIME__",
                                        "__building_module",
                                        "__has_attribute",
                                        "__has_builtin",
                                        "__has_cpp_attribute",
                                        "__has_extension",
                                        "__has_feature",
                                        "__has_include",
                                        "__has_include_next",
                                        "__has_warning",
                                        "__is_identifier",
                                        "_Pragma"};
  if (std::ranges::count(known, name) > 0) return Meaning{.may_be_undefined = false, .may_be_other = true};
  if (name.starts_with("__has_") || name.starts_with("__is_")) return Meaning{.may_be_other = true};
  return std::nullopt;
}

// Whether the type that is named at `at` is only pointed or referred to.
bool is_behind_pointer(TokenSpan code, size_t at) {
  const size_t last = at + 200;
  int open = 0;
  for (++at; at < code.size() && (open > 0 || code[at] == "<" || code[at] == "const"); ++at) {
    if (code[at] == ";" || at > last) return false;
    if (code[at].kind == Token::Kind::Mark)
      open +=
          static_cast<int>(std::ranges::count(code[at].text, '<') - std::ranges::count(code[at].text, '>'));
  }
  return at < code.size() && (code[at] == "*" || code[at] == "&" || code[at] == "&&");
}

}  // namespace

bool UnitState::may_reach_heavier_tier() const {
  for (size_t tier = tier_ ? *tier_ + 1 : 0; tier < tier_count; ++tier) {
    if (!ruled_out_[tier]) return true;
  }
  return false;
}

UnitState::Name& UnitState::name_of(std::string_view text) {
  const auto [place, added] = names_.try_emplace(text);
  if (added) place->second.indexed = index_.find(text);
  return place->second;
}

TokenSpan UnitState::tokens_of(std::string_view definition) {
  return definitions_.try_emplace(definition, std::string(definition)).first->second.tokens();
}

Meaning UnitState::given_meaning(std::string_view text, const Name& name) {
  if (std::optional<Meaning> built_in = built_in_meaning(text)) return *built_in;
  if (!name.indexed) return {};
  const Index::Name& uses = *name.indexed;
  if (uses.is_macro && (uses.changed_by & read_).any() && !uses.definition.empty())
    return {{tokens_of(uses.definition)}, false};
  // Of several headers that define a macro unless it is defined, the index knows only the first.
  const bool may_be_changed = uses.changed_by.any() && (uses.is_macro || uses.is_predefined) &&
                              (uses.mentioned_by & maybe_read_).any();
  if (may_be_changed) return {.may_be_other = true};
  return uses.is_predefined ? Meaning{{tokens_of(uses.predefinition)}, false} : Meaning();
}

const Meaning* UnitState::meaning_of(std::string_view text, bool is_in_code) {
  Name& name = name_of(text);
  if (const std::optional<Index::Name>& uses = name.indexed;
      uses && (uses->is_macro || uses->is_predefined)) {
    const bool is_settled = (uses->changed_by & read_).any() && (is_in_code || !uses->definition.empty());
    if (!is_settled) ruled_out_ |= uses->changed_by;
  }
  if (name.own) {
    // A header that came later may have changed it again.
    if (is_in_code || !name.indexed || (name.indexed->changed_by & maybe_read_).none()) return &*name.own;
    return &(name.given = {.may_be_other = true});
  }
  return is_in_code ? nullptr : &(name.given = given_meaning(text, name));
}

void UnitState::set_own(std::string_view text, Meaning meaning) {
  std::optional<Meaning>& own = name_of(text).own;
  if (tried_branches_ > 0) undo_.emplace_back(text, own);
  own = std::move(meaning);
}

void UnitState::define(std::string_view text, TokenSpan definition) {
  if (const std::optional<Index::Name>& uses = name_of(text).indexed)
    ruled_out_ |= uses->mentioned_by | uses->changed_by | uses->declared_by;
  set_own(text, definition.empty() ? Meaning() : Meaning{{definition}, false});
}

bool UnitState::has_defined(std::string_view text) const {
  const auto found = names_.find(text);
  return found != names_.end() && found->second.own;
}

void UnitState::update_tier() {
  for (size_t tier = tier_.value_or(0); tier < tier_count && tried_branches_ == 0; ++tier) {
    if (read_[tier] && !ruled_out_[tier]) tier_ = tier;
  }
}

void UnitState::read_header(size_t header) {
  read_ |= index_.included_by(header);
  maybe_read_ |= read_;
  update_tier();
}

void UnitState::use_name(TokenSpan code, size_t at) {
  const std::string_view before = at > 0 ? code[at - 1].text : "";
  const std::optional<Index::Name>& uses = name_of(code[at].text).indexed;
  if (!uses || before == "." || before == "->" || (before == "namespace" && code[at] != "std")) return;
  const bool is_in_std = before == "::" && at > 1 && code[at - 2] == "std";
  uses_namespace_std_ |= code[at] == "std" && before == "namespace";
  // Its arguments may lead the lookup into std.
  const bool follows_type =
      at > 0 && before != "return" && (code[at - 1].is_name() || base::contains(">*&~::", before));
  const bool is_call = maybe_read_.any() && !follows_type && at + 1 < code.size() && code[at + 1] == "(";
  if ((uses->mentioned_by & read_).none() && (uses->is_global || is_in_std || uses_namespace_std_ || is_call))
    ruled_out_ |= is_in_std ? uses->mentioned_by : uses->declared_by;
  // Many headers declare std::vector, but only <vector> defines it.
  const bool is_type = is_in_std || (uses_namespace_std_ && at + 1 < code.size() &&
                                     (code[at + 1] == "<" || code[at + 1].is_name()));
  const std::optional<size_t> header = is_type ? index_.header_named(code[at].text) : std::nullopt;
  if (!header || read_[*header] || is_behind_pointer(code, at)) return;
  for (size_t tier = 0; tier < tier_count; ++tier) {
    if (index_.included_by(tier)[*header]) ruled_out_.set(tier);
  }
}

void UnitState::read_code(TokenSpan code) {
  for (size_t at = 0; at < code.size(); ++at) {
    const Token& token = code[at];
    if (token.is_name()) use_name(code, at);
    if (token.kind != Token::Kind::Mark) continue;
    if (token == "{" || token == "(" || token == "[") ++open_;
    if (token == "}" || token == ")" || token == "]") --open_;
  }
}

UnitState::Branch UnitState::try_branch(const std::function<void()>& walk) {
  const size_t first_change = undo_.size();
  const HeaderSet read_before = read_;
  ++tried_branches_;
  walk();
  --tried_branches_;
  Branch branch{.read = std::exchange(read_, read_before)};
  for (; undo_.size() > first_change; undo_.pop_back()) {
    std::optional<Meaning>& own = name_of(undo_.back().first).own;
    branch.macros.try_emplace(undo_.back().first, own.value_or(Meaning()));
    own = std::move(undo_.back().second);
  }
  return branch;
}

void UnitState::merge(const std::vector<Branch>& branches) {
  HeaderSet read = branches.front().read;
  std::map<std::string_view, Meaning> merged;
  for (const Branch& branch : branches) {
    read &= branch.read;
    for (const auto& [text, meaning] : branch.macros)
      merged.try_emplace(text, meaning).first->second.add(meaning);
  }
  for (auto& [text, meaning] : merged) {
    const auto leaves_it = [&text](const Branch& branch) { return !branch.macros.contains(text); };
    const Name& name = name_of(text);
    if (std::ranges::any_of(branches, leaves_it))
      meaning.add(name.own ? *name.own : given_meaning(text, name));
    set_own(text, std::move(meaning));
  }
  read_ = read;
  update_tier();
}

}  // namespace actions::precompile
