#include "rules/c/modules/interfaces.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/archive/archive.h"
#include "actions/compile/precompile.h"
#include "actions/kinds.h"
#include "actions/paths.h"
#include "base/bytes.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/c/modules/help.h"
#include "rules/compile.h"

namespace rules {
namespace {

// A chain of imports is followed by recursion, and each unit is given all of the chain.
constexpr size_t longest_chain = 2000;

void add_import(CxxModules::Imports& imports, const std::string& module, const ScannedUnit* provider,
                engine::Engine& engine) {
  const auto [known, added] = imports.providers.emplace(module, provider);
  if (added) imports.order.push_back(module);
  if (known->second != nullptr && provider != nullptr &&
      known->second->source.path() != provider->source.path())
    refuse_second_provider(*known->second, *provider, engine);
}

std::string unit_name(const ScannedUnit& unit, const Context& context) {
  return base::join(context.objects_folder(), unit_path(unit.info->target, unit.source));
}

}  // namespace

engine::Future<ModuleHints> CxxModules::hints(const Target& target) {
  if (const auto known = hints_.find(&target); known != hints_.end()) return known->second;
  const engine::Future<SourceInfo> info = analysis_.sources(target);
  const Context& context = analysis_.context_of(target);
  const auto read = [info, &context] { return read_module_hints(info.get(), context); };
  return hints_.emplace(&target, context.engine().defer({info.node()}, read)).first->second;
}

engine::Future<ScannedTarget> CxxModules::scanned(const Target& target) {
  if (const auto known = scanned_.find(&target); known != scanned_.end()) return known->second;
  const engine::Future<SourceInfo> info = analysis_.sources(target);
  const Context& context = analysis_.context_of(target);
  const auto scan = [info, &context] { return scan_modules(info.get(), context); };
  return scanned_.emplace(&target, context.engine().defer({hints(target).node()}, scan)).first->second;
}

const actions::ModuleCommands& CxxModules::commands(const Context& context) {
  return commands_.try_emplace(&context, context.toolchain, context.engine().reads()).first->second;
}

// Null for one of the standard library's, unless the project brings its own.
const ScannedUnit* CxxModules::provider_of(const std::string& module, const ScannedUnit& importer) {
  const Context& context = analysis_.context_of(importer.info->target);
  const ScannedUnit* found = nullptr;
  for (const Target* target : module_scope_of(importer.info->target)) {
    const ScannedTarget& some = scanned(*target).get();
    for (auto [at, end] = some.providers.equal_range(module); at != end; ++at) {
      // A test may compile a source of its library again.
      if (found != nullptr && found->source.path() != at->second)
        refuse_second_provider(*found, some.units.at(at->second), context.engine());
      if (found == nullptr) found = &some.units.at(at->second);
    }
  }
  if (found == nullptr && !actions::is_standard_module(module))
    refuse_missing_module(importer, module, context);
  return found;
}

const CxxModules::Imports& CxxModules::resolve(const ScannedUnit& unit,
                                               std::vector<const ScannedUnit*>& path) {
  if (const auto known = imports_.find(&unit); known != imports_.end()) return known->second;
  engine::Engine& engine = analysis_.context().engine();
  if (const auto again = std::ranges::find(path, &unit); again != path.end())
    refuse_import_cycle({again, path.end()}, engine);
  if (path.size() == longest_chain) {
    throw base::Error("MOD0004",
                      fmt::format("a chain of imports is more than {} modules long", longest_chain),
                      "have its modules import fewer others", unit.span(engine));
  }
  if (!unit.provides.empty()) provider_of(unit.provides, unit);
  path.push_back(&unit);
  Imports imports;
  for (const std::string& module : unit.imports) {
    const ScannedUnit* provider = provider_of(module, unit);
    if (provider != nullptr) {
      const Imports& inner = resolve(*provider, path);
      for (const std::string& name : inner.order) add_import(imports, name, inner.providers.at(name), engine);
    } else {
      add_import(imports, "std", nullptr, engine);
    }
    add_import(imports, module, provider, engine);
  }
  path.pop_back();
  if (const auto own = imports.providers.find(unit.provides);
      own != imports.providers.end() && own->second != nullptr)
    refuse_second_provider(*own->second, unit, engine);
  return imports_.emplace(&unit, std::move(imports)).first->second;
}

const CxxModules::Imports& CxxModules::imports_of(const ScannedUnit& unit) {
  std::vector<const ScannedUnit*> path;
  return resolve(unit, path);
}

actions::CompiledInterfaces CxxModules::compiled(const Imports& imports, const Variant& variant) const {
  actions::CompiledInterfaces files;
  for (const auto& [module, provider] : imports.providers) {
    files.emplace_hint(
        files.end(), module,
        provider != nullptr ? variant.interfaces.at(provider) : variant.standard_interfaces.at(module));
  }
  return files;
}

void CxxModules::add_interface(const ScannedUnit& unit, Variant& variant, const Context& context) {
  const bool is_third_party = unit.source.root->is_third_party;
  actions::InterfaceSource source{unit.provides, unit.source.path()};
  // Nobody edits a fetched file. A coverage report would name the outline in place of the source.
  if (context.toolchain.is_bundled() && !is_third_party && !context.measures_coverage()) {
    const auto [known, added] = outlines_.try_emplace(&unit);
    if (added) {
      engine::Action action = commands(context).outline(source.path, unit.view);
      action.name = "outline " + unit_name(unit, context);
      action.label = unit.source.label();
      known->second = {context.registry.add(std::move(action), {})};
    }
    source.outline = known->second;
  }
  // Where both define a macro, the unit's own flags win.
  actions::Words flags = variant.flags;
  base::append(flags, unit.flags.own);
  engine::Action action =
      commands(context).interface(source, flags, compiled(imports_of(unit), variant), unit.view);
  action.name = fmt::format("interface {} {}", unit_name(unit, context), variant.name);
  action.label = unit.source.label();
  action.policy.searches = true;
  base::append(action.inputs, unit.forwarding_headers);
  const auto explainer = std::make_shared<const actions::Explainer>(
      [is_own = variant.flags == unit.flags.shared, usual = compile_explainer(*unit.info, context)](
          actions::Explanation& explanation, std::string_view log, const engine::Failure& failure) {
        (*usual)(explanation, log, failure);
        if (!is_own)
          explanation.diagnostics.front().notes.emplace_back(
              "it was compiled with the standard and the code flags of a table that imports it, which differ "
              "from its own");
      });
  variant.interfaces[&unit] = {
      context.registry.add(std::move(action), {.is_third_party = is_third_party, .explainer = explainer})};
}

// Nothing of the project is in these actions, so all projects share them. The object lies in an archive,
// since a link may get one from each variant and must take only one.
void CxxModules::add_standard_module(const std::string& name, Variant& variant, const Context& context) {
  const actions::ModuleCommands& tool = commands(context);
  const actions::InterfaceSource source = tool.standard_module(name, variant.flags);
  actions::Words flags = variant.flags;
  base::append(flags, actions::standard_module_flags(context.platform));
  engine::ViewSpec mounts = context.toolchain.mounts(false, {});
  base::append(mounts, actions::HostFiles::huge_page_settings());
  const actions::ModuleCommands::View view = tool.view(std::move(mounts));
  const std::string start = fmt::format("{}/@@/{}", context.objects_folder(), variant.name);
  const auto add = [&](engine::Action action, const std::string& path, bool is_quiet) {
    action.name = path;
    action.label = "the module " + name;
    return engine::Input{path, engine::Produced{context.registry.add(
                                   std::move(action), {.is_quiet = is_quiet, .is_third_party = true})}};
  };
  const engine::Input object = add(tool.standard_object(source, flags, variant.standard_interfaces, view),
                                   fmt::format("{}/{}.o", start, name), true);
  const std::string archive = fmt::format("{}{}lib{}.a", start, actions::needed_folder, name);
  variant.standard_archives.emplace(name, add(actions::archive_action(context.toolchain, archive, {object},
                                                                      true, analysis_.archive_view(context)),
                                              archive, true));
  engine::Action action = tool.interface(source, flags, variant.standard_interfaces, view);
  action.kind = actions::kind("precompile");
  action.policy.made_once = true;
  action.policy.priority = actions::before_compiles;
  variant.standard_interfaces[name] = std::get<engine::Produced>(
      add(std::move(action), fmt::format("interface {}/{}", start, name), false).content);
}

void CxxModules::give_to(engine::Action& compile, const ScannedUnit& unit,
                         std::vector<engine::Input>& archives) {
  const Context& context = analysis_.context_of(unit.info->target);
  const Imports& imports = imports_of(unit);
  const auto [place, added] = variants_.try_emplace({&context, unit.flags.shared});
  Variant& variant = place->second;
  if (added) {
    variant.flags = unit.flags.shared;
    const std::string tools = unit.info->target.kind == Target::Kind::Tool ? "tools-" : "";
    variant.name = tools + base::Digest::of(base::Writer().texts(variant.flags).bytes()).hex().substr(0, 12);
    context.registry.show_as(std::string(actions::precompiled_root), ".");
  }
  for (const std::string& module : imports.order) {
    if (const ScannedUnit* provider = imports.providers.at(module)) {
      if (!variant.interfaces.contains(provider)) add_interface(*provider, variant, context);
      continue;
    }
    if (!variant.standard_interfaces.contains(module)) add_standard_module(module, variant, context);
    const engine::Input& archive = variant.standard_archives.at(module);
    if (std::ranges::count(archives, archive.path, &engine::Input::path) == 0) archives.push_back(archive);
  }
  commands(context).use_in(compile, unit.provides, compiled(imports, variant));
}

}  // namespace rules
