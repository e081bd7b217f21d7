#include "rules/c/language.h"

#include <algorithm>

#include "actions/compile/discoveries.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/c/compile_commands.h"
#include "rules/c/include_help.h"
#include "rules/c/modules/help.h"
#include "rules/c/modules/interfaces.h"
#include "rules/c/precompiled.h"
#include "rules/c/units.h"
#include "rules/compile.h"

namespace rules {
namespace {

// For each set of flags, whether its units need a folder for the files that the flags make.
std::vector<bool> needs_side_folders(const Units& planned, const Context& context) {
  std::vector<bool> needs;
  for (const Unit& unit : planned.units) {
    if (unit.flag_set < needs.size()) continue;  // sets are numbered by their first units
    needs.push_back(actions::needs_side_folder(planned.flag_sets[unit.flag_set].flags,
                                               context.toolchain.compiler(unit.dialect.is_cxx),
                                               context.measures_coverage()));
  }
  return needs;
}

bool is_plain_cxx(const Unit& unit) { return unit.dialect.option == "c++"; }

// Every import is resolved here, so that no action is added before the last scan has ended.
const ScannedTarget& modules_of(const SourceInfo& info, const Context& context) {
  static const ScannedTarget none;
  if (!may_use_modules(info, context)) return none;
  CxxModules& modules = context.analysis.cxx_modules();
  const ScannedTarget& scanned = modules.scanned(info.target).get();
  if (scanned.units.empty()) return none;
  engine::NodeIds others;
  for (const Target* other : module_scope_of(info.target)) others.push_back(modules.scanned(*other).node());
  context.engine().require(others);
  for (const auto& [path, unit] : scanned.units) modules.imports_of(unit);
  return scanned;
}

std::shared_ptr<const engine::ViewSpec> view_for(const SourceInfo& info, const Units& planned,
                                                 bool has_side_folders, bool has_modules,
                                                 const Context& context) {
  engine::ViewSpec mounts = sources_seen_by(info, context);
  base::append(mounts, context.toolchain.mounts(info.sees_host, info.system.folders));
  base::append(mounts, actions::HostFiles::huge_page_settings());
  const auto forwards = [](const FlagSet& set) { return !set.forwarding.headers.empty(); };
  const bool may_precompile = context.precompiles() && std::ranges::any_of(planned.units, is_plain_cxx);
  if (info.target.keys.pch || may_precompile || has_modules ||
      std::ranges::any_of(planned.flag_sets, forwards))
    mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});
  if (may_precompile) mounts.push_back(actions::precompiler_link());
  if (has_side_folders) mounts.push_back(actions::side_folder_mount(context.objects_folder()));
  return std::make_shared<const engine::ViewSpec>(std::move(mounts));
}

class CLanguage : public Language {
 public:
  std::vector<std::string_view> endings() const override {
    std::vector<std::string_view> all;
    for (const actions::Dialect& dialect : actions::dialects) all.push_back(dialect.ending);
    return all;
  }

  Compiled compile(const SourceInfo& info, std::span<const RootedPath> sources,
                   const Context& context) const override {
    const ScannedTarget& modules = modules_of(info, context);
    const Units planned = plan_units(info, sources, context);
    const std::vector<bool> needs_side_folder = needs_side_folders(planned, context);
    const auto view = view_for(info, planned, std::ranges::count(needs_side_folder, true) > 0,
                               !modules.units.empty(), context);
    const auto explainer = compile_explainer(info, context);
    PrecompiledHeaders headers(info, context, explainer);

    Compiled compiled{.editor_entries = compile_commands_for(planned, info, context)};
    for (const Unit& unit : planned.units) {
      const FlagSet& set = planned.flag_sets[unit.flag_set];
      const std::string source = unit.source.path();
      std::optional<actions::SideFolder> side;
      if (needs_side_folder[unit.flag_set])
        side = {context.objects_folder(), unit_path(info.target, unit.source), context.measures_coverage()};
      engine::Action action = actions::compile_action(context.toolchain, context.engine().reads(), source,
                                                      unit.dialect, set.flags, view, side);
      base::append(action.inputs, set.forwarding.headers);
      const auto scanned = modules.units.find(source);
      const bool has_modules = scanned != modules.units.end();
      if (!has_modules || !scanned->second.is_module_unit) headers.give_to(action, unit, set.flags);
      if (has_modules)
        context.analysis.cxx_modules().give_to(action, scanned->second, compiled.searched_archives);
      else if (!side && !info.target.keys.pch && !unit.dialect.is_interface)
        action.discovery =
            context.analysis.discoveries().choose(action, context.precompiles() && is_plain_cxx(unit));
      Object& object = compiled.objects.emplace_back(
          add_compile(std::move(action), unit.source, unit.dialect.name, info.target, explainer, context));
      if (context.measures_coverage()) object.counts_name = actions::counts_name(source, set.flags);
      compiled.has_cxx |= unit.dialect.is_cxx;
    }
    if (!compiled.searched_archives.empty() && context.toolchain.is_bundled())
      compiled.editor_entries +=
          standard_module_commands(modules.units.begin()->second.flags.shared, context);
    return compiled;
  }

  std::string editor_entries(const SourceInfo& info, std::span<const RootedPath> sources,
                             const Context& context) const override {
    return compile_commands_for(plan_units(info, sources, context), info, context);
  }
};

}  // namespace

std::shared_ptr<const actions::Explainer> compile_explainer(const SourceInfo& info, const Context& context) {
  return std::make_shared<const actions::Explainer>([&info, &context](actions::Explanation& explanation,
                                                                      std::string_view log,
                                                                      const engine::Failure& /*failure*/) {
    explain_missing_include(info, context, log, explanation.diagnostics.front());
    explain_unbuilt_modules(info, context, log, explanation.diagnostics.front());
  });
}

const Language& c_language() {
  static const CLanguage language;
  return language;
}

engine::Input add_own_object(const std::string& path, std::string source, const Context& context) {
  const std::string file = base::join(actions::inputs_folder, std::string(base::basename(path)) + ".c");
  engine::ViewSpec mounts = context.toolchain.mounts(false, {});
  mounts.push_back({std::string(actions::inputs_folder), engine::InputFolder{}});
  const actions::Dialect& c = *actions::dialect_of(file);
  engine::Action action = actions::compile_action(
      context.toolchain, context.engine().reads(), file, c,
      actions::compile_flags(
          context.toolchain, c,
          {.position_independent = context.platform.format != actions::Format::Wasm, .standard = "gnu17"}),
      std::make_shared<const engine::ViewSpec>(std::move(mounts)));
  action.kind = actions::kind("generate");
  action.name = path;
  action.label = base::basename(path);
  action.inputs = {{file, engine::Literal{std::move(source)}}};
  return {path, engine::Produced{
                    context.registry.add(std::move(action), {.is_quiet = true, .is_third_party = true})}};
}

}  // namespace rules
