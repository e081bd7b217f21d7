#include "rules/c/modules/scan.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/c/modules/help.h"
#include "rules/c/modules/interfaces.h"
#include "rules/c/precompiled.h"
#include "rules/compile.h"
#include "rules/sources.h"

namespace rules {
namespace {

using engine::ModuleLines;

// Planning does not wait for a generator to read its files.
ModuleLines module_lines_of(const RootedPath& source, const SourceInfo& info, engine::Engine& engine) {
  if (actions::is_module_interface(source.inner)) return ModuleLines::Declaration;
  if (source.root == &info.files.gen()) return ModuleLines::None;
  const engine::Input::Content content = PackageFiles::content(source);
  if (const auto* local = std::get_if<engine::LocalFile>(&content))
    return engine.reads().module_lines(local->path);
  return engine::module_lines_in(engine.read(std::get<engine::Produced>(content)));
}

bool needs_scan(const Target& target, const Context& context) {
  CxxModules& modules = context.analysis.cxx_modules();
  if (const ModuleHints& own = modules.hints(target).get(); own.declares || own.imports) return true;
  // A header of its own may import what a library provides.
  const Targets scope = module_scope_of(target);
  engine::NodeIds nodes;
  for (const Target* other : scope) nodes.push_back(modules.hints(*other).node());
  context.engine().require(nodes);
  return std::ranges::any_of(scope,
                             [&](const Target* other) { return modules.hints(*other).get().declares; });
}

void refuse_interfaces(const SourceInfo& info, const std::string& obstacle) {
  for (const SourceFile& source : info.sources) {
    if (actions::is_module_interface(source.file.inner))
      throw base::Error("MOD0005", fmt::format("cannot build the module interface '{}'", source.file.label()),
                        obstacle);
  }
}

std::vector<ScannedUnit> add_scans(const SourceInfo& info, const actions::ModuleCommands& commands,
                                   const Context& context) {
  const ModuleHints& hints = context.analysis.cxx_modules().hints(info.target).get();
  const std::vector<RootedPath> sources = sources_in(c_language(), info);
  const Units planned = plan_units(info, sources, context);
  engine::ViewSpec mounts = sources_seen_by(info, context);
  base::append(mounts, context.toolchain.mounts(info.sees_host, info.system.folders));
  base::append(mounts, actions::HostFiles::huge_page_settings());
  const actions::ModuleCommands::View view = commands.view(std::move(mounts));
  const auto explainer = compile_explainer(info, context);

  std::vector<ScannedUnit> units;
  for (const Unit& unit : planned.units) {
    const FlagSet& set = planned.flag_sets[unit.flag_set];
    if (!is_cxx_source(unit.source) || actions::year_of_standard(set.flags) < actions::first_year_of_modules)
      continue;
    const std::string path = unit.source.path();
    const bool is_module_unit = hints.module_units.contains(path);
    actions::Words flags = set.flags;
    if (const Text* header = header_before(info.target, unit); header != nullptr && !is_module_unit)
      base::append(flags, actions::Words{"-include", actions::as_argument(info.files.parse(*header).path())});
    engine::Action action = commands.scan(path, flags, view);
    action.name = fmt::format("scan {}/{}", context.objects_folder(), unit_path(info.target, unit.source));
    action.label = unit.source.label();
    action.inputs = set.forwarding.headers;
    action.policy.searches = true;
    action.policy.priority = actions::before_compiles;
    units.push_back(
        {{},
         &info,
         unit.source,
         actions::divide_for_modules(set.flags, context.toolchain.compiler(true)),
         set.forwarding.headers,
         view,
         context.registry.add(std::move(action),
                              {.is_third_party = unit.source.root->is_third_party, .explainer = explainer}),
         is_module_unit});
  }
  return units;
}

}  // namespace

bool is_cxx_source(const RootedPath& source) {
  const actions::Dialect* dialect = actions::dialect_of(source.inner);
  return dialect != nullptr && dialect->option == "c++";
}

bool may_use_modules(const SourceInfo& info, const Context& context) {
  const auto names_standard = [](const Texts* flags) {
    return std::ranges::any_of(*flags, [](const Text& flag) {
      return actions::year_of_standard(flag.value) >= actions::first_year_of_modules;
    });
  };
  const Native& keys = info.target.keys;
  return actions::year_of_standard(cxx_standard_of(info)) >= actions::first_year_of_modules ||
         names_standard(&keys.flags) || names_standard(&keys.cxx_flags) ||
         std::ranges::any_of(context.profile.compile_flag_lists(), names_standard) ||
         std::ranges::any_of(keys.files,
                             [&](const project::FileRule& rule) { return names_standard(&rule.flags); });
}

Targets module_scope_of(const Target& target) {
  Targets scope{&target};
  base::append(scope, target.visible);
  for (size_t i = 0; i <= target.visible.size(); ++i) base::append_new(scope, scope[i]->members);
  std::erase_if(scope, [](const Target* each) { return each->is_foreign(); });
  return scope;
}

ModuleHints read_module_hints(const SourceInfo& info, const Context& context) {
  ModuleHints hints;
  if (!may_use_modules(info, context)) return hints;
  for (const SourceFile& source : info.sources) {
    if (!is_cxx_source(source.file)) continue;
    const ModuleLines lines = module_lines_of(source.file, info, context.engine());
    hints.imports |= lines == ModuleLines::Some;
    if (lines == ModuleLines::Declaration) hints.module_units.insert(source.file.path());
  }
  hints.declares = !hints.module_units.empty();
  return hints;
}

ScannedTarget scan_modules(const SourceInfo& info, const Context& context) {
  const auto has_cxx = [](const SourceFile& source) { return is_cxx_source(source.file); };
  if (std::ranges::none_of(info.sources, has_cxx) || !may_use_modules(info, context) ||
      !needs_scan(info.target, context))
    return {};
  // An import may stand under a condition that is false for an old compiler, so only its compile can tell.
  const actions::ModuleCommands& commands = context.analysis.cxx_modules().commands(context);
  if (!commands.obstacle().empty()) {
    refuse_interfaces(info, commands.obstacle());
    return {};
  }
  std::vector<ScannedUnit> units = add_scans(info, commands, context);
  engine::NodeIds scans;
  for (const ScannedUnit& unit : units) scans.emplace_back(unit.scan);
  context.engine().require(scans);

  ScannedTarget scanned;
  for (ScannedUnit& unit : units) {
    static_cast<actions::ModuleScan&>(unit) = actions::ModuleScan::parse(context.engine().read({unit.scan}));
    if (!unit.header_units.empty()) refuse_header_unit(unit, context.engine());
    if (unit.provides.empty() && unit.imports.empty()) continue;
    const std::string path = unit.source.path();
    if (!unit.provides.empty()) scanned.providers.emplace(unit.provides, path);
    scanned.units.emplace(path, std::move(unit));
  }
  return scanned;
}

base::Span ScannedUnit::span(engine::Engine& engine, std::string_view module) const {
  const std::string text = read_text(engine, source);
  // A unit imports a partition of its own module by the partition's name alone.
  const size_t colon = module.find(':');
  const std::string wanted =
      module.empty() ? "module" + provides
                     : "import" + std::string(module.substr(colon == std::string::npos ? 0 : colon));
  base::Span span{source.disk()};
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    ++span.line;
    std::string packed(line.substr(0, line.find_first_of(";[")));
    std::erase_if(packed, [](char byte) { return byte == ' ' || byte == '\t'; });
    if (packed.starts_with("\xEF\xBB\xBF")) packed.erase(0, 3);
    // An implementation unit imports its module by declaring it.
    if (packed != wanted && packed != "export" + wanted &&
        (module.empty() || packed != "module" + std::string(module)))
      continue;
    const size_t start = line.find_first_not_of(" \t");
    span.column = static_cast<uint32_t>(start + 1);
    span.width = static_cast<uint32_t>(std::min(line.find(';'), line.size()) - start);
    return span;
  }
  return {source.disk(), 1, 1};
}

}  // namespace rules
