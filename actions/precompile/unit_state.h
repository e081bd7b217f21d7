// What is known at a point in a unit: its macros, the standard headers that it has read, and the tiers that
// could have been read before its first line without changing any line so far.
//
// A tier is ruled out when, before the unit has read that tier, the unit
//   - defines or undefines a name that the tier mentions,
//   - mentions a macro that the tier defines and that is not defined yet, or
//   - uses a name that the tier declares and that no header so far has mentioned.
#pragma once

#include <unordered_map>

#include "actions/precompile/index.h"
#include "actions/precompile/macros.h"

namespace actions::precompile {

class UnitState {
 public:
  explicit UnitState(const Index& index) : index_(index) {}

  // The heaviest tier that the unit has surely read, and that nothing had ruled out by then.
  std::optional<size_t> tier() const { return tier_; }
  bool may_reach_heavier_tier() const;
  void rule_out_all() { ruled_out_.set(); }

  // See MacroSource.
  const Meaning* meaning_of(std::string_view text, bool is_in_code);
  // The name and the definition must outlive this object. An empty definition is an #undef.
  void define(std::string_view text, TokenSpan definition);
  bool has_defined(std::string_view text) const;
  void read_header(size_t header);
  bool has_read(size_t header) const { return read_[header]; }
  // Of code whose macros have been expanded.
  void read_code(TokenSpan code);
  // Whether the code so far has left a brace or a bracket open.
  bool is_in_block() const { return open_ != 0; }

  // For a conditional that only the compiler can decide: `try_branch` runs `walk` and takes back all that it
  // changed, and `merge` keeps what holds after any one of the branches.
  struct Branch {
    std::unordered_map<std::string_view, Meaning> macros;
    HeaderSet read;
  };
  Branch try_branch(const std::function<void()>& walk);
  Branch empty_branch() const { return {.read = read_}; }
  void merge(const std::vector<Branch>& branches);

 private:
  struct Name {
    std::optional<Index::Name> indexed;
    std::optional<Meaning> own;  // once the unit has defined or undefined it
    Meaning given;               // by the compiler or a standard header, when last asked
  };

  Name& name_of(std::string_view text);
  Meaning given_meaning(std::string_view text, const Name& name);
  TokenSpan tokens_of(std::string_view definition);
  void set_own(std::string_view text, Meaning meaning);
  void use_name(TokenSpan code, size_t at);
  void update_tier();

  const Index& index_;
  std::unordered_map<std::string_view, Name> names_;
  std::unordered_map<std::string_view, SourceText> definitions_;
  std::vector<std::pair<std::string_view, std::optional<Meaning>>> undo_;
  int tried_branches_ = 0;

  HeaderSet read_;
  HeaderSet maybe_read_;
  HeaderSet ruled_out_;
  std::optional<size_t> tier_;
  bool uses_namespace_std_ = false;
  int open_ = 0;
};

}  // namespace actions::precompile
