#include "rules/c/units.h"

#include <map>
#include <tuple>

#include "project/flags.h"
#include "rules/compile.h"
#include "rules/sources.h"

namespace rules {
namespace {

// `rules` are the entries of `files` that match the source.
FlagSet flag_set_for(const Unit& unit, const std::vector<size_t>& rules, const SourceInfo& info,
                     const Context& context) {
  actions::CompileOptions options = compile_options(info, context, &unit.dialect);
  const Native& keys = info.target.keys;
  const bool is_cxx = unit.dialect.is_cxx;
  const bool is_third_party = unit.source.root->is_third_party;
  const std::optional<Text>& standard = is_cxx ? keys.cxx_standard : keys.c_standard;
  options.standard = standard ? standard->value : is_cxx ? "gnu++17" : "gnu17";
  for (const CompileInfo* library : info.visible) {
    // "gnu++20" sorts after "gnu++17", and so does "gnu++2a".
    if (is_cxx && !standard && library->cxx_standard > options.standard &&
        !library->cxx_standard.ends_with("98"))
      options.standard = library->cxx_standard;
  }
  options.deny_warnings &= !is_third_party;
  for (const size_t i : rules) {
    base::append(options.defines, values_of(keys.files[i].defines));
    base::append(
        options.flags,
        resolve_flags(info.files, keys.files[i].flags, actions::FlagsOf::Compile, context.engine()).words);
  }
  FlagSet set{actions::compile_flags(context.toolchain, unit.dialect, options)};
  if (!is_third_party) set.forwarding = mark_system_headers(set.flags, info, context, is_cxx);
  return set;
}

}  // namespace

Units plan_units(const SourceInfo& info, std::span<const RootedPath> sources, const Context& context) {
  const Native& keys = info.target.keys;
  std::vector<project::Patterns> rule_patterns;
  rule_patterns.reserve(keys.files.size());
  for (const project::FileRule& rule : keys.files)
    rule_patterns.push_back(checked_patterns(info.files, rule.match));

  Units planned;
  std::map<std::tuple<const actions::Dialect*, bool, std::vector<size_t>>, size_t> known;
  for (const RootedPath& source : sources) {
    Unit& unit = planned.units.emplace_back(Unit{source, *actions::dialect_of(source.inner)});
    std::vector<size_t> rules;
    for (size_t i = 0; i < rule_patterns.size(); ++i) {
      if (rule_patterns[i].match(source)) rules.push_back(i);
    }
    const auto [place, added] =
        known.try_emplace({&unit.dialect, source.root->is_third_party, rules}, planned.flag_sets.size());
    unit.flag_set = place->second;
    if (added) planned.flag_sets.push_back(flag_set_for(unit, rules, info, context));
  }
  return planned;
}

}  // namespace rules
