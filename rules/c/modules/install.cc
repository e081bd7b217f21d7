#include "rules/c/modules/install.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/c/modules/interfaces.h"

namespace rules {
namespace {

// Those of the library, and of the libraries whose modules its users may import, with all that they import.
std::map<std::string, const ScannedUnit*> interfaces_of(const Target& library, const Context& context) {
  CxxModules& modules = context.analysis.cxx_modules();
  std::map<std::string, const ScannedUnit*> units;
  Targets exposed = project::with_exported({&library});
  base::append(exposed, library.members);
  for (const Target* target : exposed) {
    if (target->is_foreign()) continue;
    const ScannedTarget& scanned = modules.scanned(*target).get();
    for (const auto& [module, path] : scanned.providers) {
      const ScannedUnit& unit = scanned.units.at(path);
      units.emplace(module, &unit);
      units.insert(modules.imports_of(unit).providers.begin(), modules.imports_of(unit).providers.end());
    }
  }
  return units;
}

// Nullopt for a file of the toolchain or of this machine.
std::optional<RootedPath> file_at(const std::string& path, const SourceInfo& info) {
  std::vector<const Root*> roots;
  for (const auto& [name, root] : info.files.roots()) roots.push_back(root.get());
  for (const RootedPath& folder : info.include_path) roots.push_back(folder.root);
  for (const Root* root : roots) {
    const std::optional<std::string_view> inner = base::below(root->path, path);
    if (inner && !path.starts_with('/') && root->tree) {
      const engine::SourceTree::Found found = root->tree->find(*inner);
      if (found.type == base::FileType::File && found.visibility == sandbox::Visibility::Shown)
        return RootedPath{root, std::string(*inner)};
    }
  }
  return std::nullopt;
}

actions::Words defines_among(const actions::Words& flags) {
  actions::Words defines;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i].starts_with("-D"))
      defines.push_back(flags[i].size() > 2 || i + 1 == flags.size() ? flags[i].substr(2) : flags[++i]);
  }
  return defines;
}

}  // namespace

std::vector<project::InstalledModules> install_modules(const Target& library, const std::string& maker,
                                                       const Context& context, Plan& plan) {
  const std::string top = fmt::format("share/{}/modules", library.name.value);
  std::map<const Target*, project::InstalledModules> by_table;
  // Each file keeps its place among the others, so an #include finds what it found here.
  const auto installed_path = [&](const RootedPath& file) { return base::join(top, file.path()); };
  std::set<std::string> shipped;
  const auto ship = [&](const RootedPath& file) {
    const std::string path = *shipped.insert(installed_path(file)).first;
    const std::string copy = base::join(context.folder, path);
    plan.copies[copy] = {PackageFiles::content(file), false, file.path(), maker};
    plan.install.files[path] = copy;
  };
  for (const auto& [module, unit] : interfaces_of(library, context)) {
    if (unit == nullptr) continue;
    project::InstalledModules& installed = by_table.try_emplace(&unit->info->target, top).first->second;
    installed.imports_std |= context.analysis.cxx_modules().imports_of(*unit).providers.contains("std");
    ship(unit->source);
    installed.sources.push_back(installed_path(unit->source));
    for (const std::string& path : context.engine().paths_used_by(unit->scan)) {
      if (const std::optional<RootedPath> file = file_at(path, *unit->info)) ship(*file);
    }
    for (const RootedPath& folder : unit->info->include_path) {
      const std::string path = installed_path(folder);
      if (const auto next = shipped.lower_bound(path + "/");
          next != shipped.end() && next->starts_with(path + "/"))
        base::append_new(installed.include_folders, actions::Words{path});
    }
    base::append_new(installed.defines, defines_among(unit->flags.own));
    installed.standard = std::max(installed.standard, actions::year_of_standard(unit->flags.shared) % 100);
  }
  std::vector<project::InstalledModules> ordered;
  for (const Target* table : project::link_order({&library})) {
    Targets parts = table->members;
    parts.push_back(table);
    for (const Target* part : parts) {
      if (const auto found = by_table.find(part); found != by_table.end()) ordered.push_back(found->second);
    }
  }
  return ordered;
}

}  // namespace rules
