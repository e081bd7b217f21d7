#include "rules/stale_outputs.h"

#include <algorithm>

#include "actions/paths.h"
#include "rules/bindings.h"
#include "rules/manifest/keys.h"
#include "rules/unlisted_outputs.h"
#include "rules/workspace.h"

namespace rules {
namespace {

using Makers = std::map<engine::ActionId, std::string>;

// Starts the maker of a copy that lies beside programs. The rest is the path of the original.
constexpr std::string_view beside = "beside ";

std::string maker_of(const Component& component) {
  const bool is_dependency = component.program == nullptr && !component.package().is_root();
  return is_dependency ? "package " + component.package().name() : component.table();
}

// A step that no table claims works for the same one as the last step that it takes from.
std::string maker_of(engine::ActionId id, const engine::Graph& graph, Makers& makers) {
  if (const auto known = makers.find(id); known != makers.end()) return known->second;
  std::set<engine::ActionId, std::greater<>> producers;
  for (const engine::Input& input : graph.action(id).inputs) {
    if (const auto* produced = std::get_if<engine::Produced>(&input.content))
      producers.insert(produced->action);
  }
  std::string maker;
  for (auto each = producers.begin(); maker.empty() && each != producers.end(); ++each)
    maker = maker_of(*each, graph, makers);
  return makers[id] = maker;
}

void claim_steps(const Component& component, const Plan& plan, Makers& makers) {
  const std::string maker = maker_of(component);
  for (const engine::Input& object : component.objects) {
    if (const auto* produced = std::get_if<engine::Produced>(&object.content))
      makers.emplace(produced->action, maker);
  }
  for (const Module& module : component.modules) makers.emplace(module.action, maker);
  if (component.pascal_library) makers.emplace(*component.pascal_library, maker);
  if (component.program == nullptr) return;
  for (const Artifact& artifact : plan.artifacts) {
    if (artifact.name == component.program->name.value &&
        artifact.kind == traits_of(component.program->kind).artifact)
      makers.emplace(artifact.action, maker);
  }
}

bool has_profile(const Manifest& manifest, const std::string& name) try {
  resolve_profile(manifest, name);
  return true;
} catch (const base::Error&) {
  return false;
}

}  // namespace

StaleOutputs::StaleOutputs(const Context& context, const Component& root, Components programs,
                           Components planned, bool implies_library)
    : context_(context),
      root_(root),
      programs_(std::move(programs)),
      planned_(std::move(planned)),
      implies_library_(implies_library) {
  std::ranges::sort(planned_);
}

bool StaleOutputs::is_planned(const Component& component) const {
  return std::ranges::binary_search(planned_, &component);
}

// The library's files are named after the package.
std::string StaleOutputs::library_maker(std::string_view form) const {
  return std::string(form) + " " + root_.package().name();
}

void StaleOutputs::declare(const Plan& plan) const {
  const engine::Graph& graph = context_.engine().graph();
  const Library form = context_.request.library;
  const std::string library = library_maker(implies_library_          ? "loaded"
                                            : form == Library::Static ? "static"
                                            : form == Library::Shared ? "shared"
                                                                      : "objects");
  Makers steps;
  for (const Component* component : planned_) claim_steps(*component, plan, steps);
  for (const Artifact& artifact : plan.artifacts) steps.emplace(artifact.action, library);

  base::TextMap<std::string> makers;
  const std::string generated = base::join(context_.folder, "gen");
  for (uint32_t index = 0; index < graph.size(); ++index) {
    const engine::ActionId id{index};
    const std::vector<engine::Output>& outputs = graph.action(id).outputs;
    for (uint32_t at = 0; at < outputs.size(); ++at) {
      const std::string& path = outputs[at].publish;
      if (!base::below(context_.folder, path)) continue;
      // Other commands publish generated files too, and their paths name their packages.
      const bool is_generated = base::below(generated, path).has_value();
      const std::string maker = makers[path] = is_generated ? "" : maker_of(id, graph, steps);
      if (is_generated || !outputs[at].is_folder || !graph.result(id)) continue;
      const std::shared_ptr<const cache::Tree> files = context_.engine().tree({id, at});
      for (const cache::TreeEntry& file : files->entries()) makers[base::join(path, file.path)] = maker;
    }
  }
  for (const auto& [path, copy] : plan.copies) {
    const auto* produced = std::get_if<engine::Produced>(&copy.content);
    std::string& maker = makers[path];
    if (base::below(base::join(context_.folder, "include"), path)) {
      maker = implies_library_ ? library : "headers";
    } else if (copy.executable) {
      maker = std::string(beside) + copy.origin;
    } else {
      maker = produced != nullptr ? maker_of(produced->action, graph, steps) : "";
      if (maker.empty()) maker = library;
    }
  }
  for (const auto& [path, target] : plan.links) makers[path] = library;
  context_.engine().publisher().list().set_makers(std::move(makers));
}

// Those that the manifest has, and that this build was not asked for.
std::set<std::string> StaleOutputs::unplanned_makers(const Plan& plan) const {
  std::set<std::string> makers{std::string(unrecorded_maker), "journal"};
  for (const Component* program : programs_) {
    if (!is_planned(*program)) makers.insert(maker_of(*program));
  }
  for (const auto& [package, library] : context_.libraries) {
    if (!is_planned(library)) makers.insert(maker_of(library));
  }
  const Manifest& manifest = root_.package().manifest;
  if (has_program(manifest, ProgramKind::Test)) makers.insert("coverage");
  if (root_.archive && !has_program(manifest, ProgramKind::Bin)) makers.insert(library_maker("objects"));

  const auto has_content = [&](const Package* package) {
    const Component& part = context_.libraries.at(package);
    return part.archive || part.pascal_library || !part.archives.empty() || !part.dylibs.empty() ||
           !part.native.include.empty() || !part.native.headers.empty();
  };
  if (std::ranges::none_of(with_dependencies({&root_.package()}), has_content)) return makers;
  const Library made = plan.shipment.library ? context_.request.library : Library::None;
  if (made == Library::None) makers.insert("headers");
  if (made != Library::Static) makers.insert(library_maker("static"));
  if (made != Library::Shared) makers.insert(library_maker("shared"));
  if (made != Library::Shared && loads_own_library(for_target(manifest.library, context_.target)))
    makers.insert(library_maker("loaded"));
  return makers;
}

// For an output that is listed without one. `inner` starts at out/PROFILE/TRIPLE.
std::string StaleOutputs::maker_by_name(std::string_view inner) const {
  const std::string& package = root_.package().name();
  if (std::optional<std::string_view> rest = base::below("gen", inner)) {
    const std::string owner(base::pop_name(*rest));
    return owner == package ? maker_of(root_) : "package " + owner;
  }
  if (inner == "lcov.info") return "coverage";
  if (base::below("include", inner)) return "headers";
  if (std::optional<std::string_view> rest = base::below("obj", inner)) {
    const std::string owner(base::pop_name(*rest));
    if (owner != package) return "package " + owner;
    const std::string table(base::pop_name(*rest));
    return table == "lib" + package + ".a" ? library_maker("objects") : table;
  }
  if (const auto journal = base::below(actions::audit_folder, inner)) {
    if (!journal->starts_with("maps/")) return "journal";
    inner = *base::below("maps", *journal);
  }
  const std::string dotted = std::string(inner) + ".";
  for (const Component* component : programs_) {
    const Program& program = *component->program;
    if (dotted.starts_with(base::join(traits_of(program.kind).folder, program.name.value) + "."))
      return maker_of(*component);
  }
  if (dotted.starts_with("lib" + package + ".a.")) return library_maker("static");
  if (dotted.starts_with("lib" + package + ".") || dotted.starts_with(package + ".dll."))
    return library_maker("shared");
  return std::string(beside);
}

bool StaleOutputs::needs_beside(const Component& component, std::string_view name,
                                std::string_view origin) const {
  const Program* program = component.program;
  if (program != nullptr && program->kind == ProgramKind::Plugin &&
      name == program->name.value + std::string(context_.target.shared_ending()))
    return true;
  if (is_planned(component)) return std::ranges::count(component.dylibs, name, &SharedLibrary::name) > 0;
  // The names that its libraries give themselves have not been read.
  Texts files = component.native.beside_binary;
  for (const Dylib& dylib : component.native.dylibs) files.push_back(dylib.file);
  const auto is_original = [&](const Text& file) {
    const std::string_view own = base::basename(file.value);
    return own == name || own == base::basename(origin);
  };
  // A library in Pascal is a shared one.
  return std::ranges::any_of(files, is_original) ||
         (program == nullptr && name == "lib" + component.package().name() + ".so");
}

bool StaleOutputs::still_lies_beside(std::string_view inner, std::string_view origin) const {
  const std::string_view folder = base::parent(inner);
  const auto lies_there = [&](const Component* program) {
    return traits_of(program->program->kind).folder == folder;
  };
  if (!folder.empty() && std::ranges::none_of(programs_, lies_there)) return false;
  Components users;
  for (const Component* program : programs_) {
    if (lies_there(program) || program->program->kind == ProgramKind::Plugin) users.push_back(program);
  }
  const PackageList shipped = with_dependencies({&root_.package()});
  for (const auto& [package, library] : context_.libraries) {
    if (!folder.empty() || std::ranges::count(shipped, package) > 0) users.push_back(&library);
  }
  return std::ranges::any_of(
      users, [&](const Component* user) { return needs_beside(*user, base::basename(inner), origin); });
}

bool StaleOutputs::is_dropped_source(const std::string& link) const {
  if (!base::below(actions::packages_folder, link) && !base::below(actions::trees_folder, link)) return false;
  return std::ranges::none_of(context_.libraries, [&](const auto& library) {
    return std::ranges::any_of(library.second.files->roots(),
                               [&](const auto& root) { return root.second.path == link; });
  });
}

void StaleOutputs::remove(const Plan& plan) const {
  declare(plan);  // by now, the files in folders are known
  engine::OutputList& list = context_.engine().publisher().list();
  const engine::Folders& folders = context_.engine().folders();
  std::vector<std::string> dropped_profiles = own_output_folders(folders, list);
  std::erase_if(dropped_profiles, [&](const std::string& folder) {
    return has_profile(root_.package().manifest, std::string(base::basename(base::parent(folder))));
  });
  const std::set<std::string> unplanned = unplanned_makers(plan);
  const auto is_stale = [&](const std::string& path, const std::string& listed) {
    const std::optional<std::string_view> inner = base::below(context_.folder, path);
    if (!inner) {
      const auto holds_it = [&](const std::string& folder) { return base::below(folder, path).has_value(); };
      return is_dropped_source(path) ||
             (listed != unrecorded_maker && std::ranges::any_of(dropped_profiles, holds_it));
    }
    if (list.has_maker(path)) return false;
    const std::string maker = listed.empty() ? maker_by_name(*inner) : listed;
    if (maker.starts_with(beside)) return !still_lies_beside(*inner, maker.substr(beside.size()));
    return !unplanned.contains(maker);
  };
  std::vector<std::string> stale;
  for (const auto& [path, item] : list.items()) {
    if (item.maker != unknown_maker && is_stale(path, item.maker)) stale.push_back(path);
  }
  remove_outputs(folders, list, stale);
  for (const std::string& folder : dropped_profiles) remove_records(folders, folder);
  if (!stale.empty()) list.save();
}

}  // namespace rules
