#include "rules/c/units.h"

#include <map>
#include <tuple>

#include "actions/modules/flags.h"
#include "project/flags.h"
#include "rules/c/chosen_dialect.h"
#include "rules/compile.h"
#include "rules/link/openmp.h"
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
  options.standard = is_cxx ? cxx_standard_of(info) : keys.c_standard.value_or(Text{"gnu17"}).value;
  options.deny_warnings &= !is_third_party;
  for (const size_t i : rules) {
    base::append(options.defines, values_of(keys.files[i].defines));
    base::append(
        options.flags,
        resolve_flags(info.files, keys.files[i].flags, actions::FlagsOf::Compile, context.engine()).words);
  }
  // The flag that chose the dialect may be among those of the other language.
  if (&unit.dialect != actions::dialect_of(unit.source.inner))
    options.flags.insert(options.flags.end(), {"-x", std::string(unit.dialect.option)});
  check_openmp(options.flags, info.target, context);
  FlagSet set{actions::compile_flags(context.toolchain, unit.dialect, options)};
  if (!is_third_party) set.forwarding = mark_system_headers(set.flags, info, context, is_cxx);
  return set;
}

}  // namespace

std::string cxx_standard_of(const SourceInfo& info) {
  if (info.target.keys.cxx_standard) return info.target.keys.cxx_standard->value;
  const auto is_interface = [](const SourceFile& source) {
    return actions::is_module_interface(source.file.inner);
  };
  std::string standard = std::ranges::any_of(info.sources, is_interface) ? standard_for_modules : "gnu++17";
  for (const CompileInfo* library : info.visible) {
    if (actions::year_of_standard(library->cxx_standard) > actions::year_of_standard(standard))
      standard = library->cxx_standard;
  }
  return standard;
}

Units plan_units(const SourceInfo& info, std::span<const RootedPath> sources, const Context& context) {
  const Native& keys = info.target.keys;
  std::vector<project::Patterns> rule_patterns;
  rule_patterns.reserve(keys.files.size());
  for (const project::FileRule& rule : keys.files)
    rule_patterns.push_back(checked_patterns(info.files, rule.match));

  Units planned;
  std::map<std::tuple<const actions::Dialect*, bool, std::vector<size_t>>, size_t> known;
  for (const RootedPath& source : sources) {
    std::vector<size_t> rules;
    for (size_t i = 0; i < rule_patterns.size(); ++i) {
      if (rule_patterns[i].match(source)) rules.push_back(i);
    }
    Unit& unit = planned.units.emplace_back(Unit{source, chosen_dialect(source, keys, rules, context)});
    const auto [place, added] = known.try_emplace(
        {actions::dialect_of(source.inner), source.root->is_third_party, rules}, planned.flag_sets.size());
    unit.flag_set = place->second;
    if (added) planned.flag_sets.push_back(flag_set_for(unit, rules, info, context));
  }
  return planned;
}

}  // namespace rules
