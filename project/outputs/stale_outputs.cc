#include "project/outputs/stale_outputs.h"

#include <algorithm>

#include "actions/paths.h"
#include "actions/toolchain/openmp.h"
#include "project/outputs/output_base.h"
#include "project/outputs/output_names.h"
#include "project/outputs/unlisted_outputs.h"

namespace project {
namespace {

// Starts the maker of a copy that lies beside programs. The rest is the path of the original.
constexpr std::string_view beside = "beside ";

bool has_profile(const Manifest& manifest, const std::string& name) try {
  resolve_profile(manifest, name);
  return true;
} catch (const base::Error&) {
  return false;
}

std::string maker_of_form(std::string_view form, const Target& library) {
  return std::string(form) + " " + (library.is_native() ? library.name.value : library.full_name());
}

std::string generated_maker(std::string_view package) { return "gen " + std::string(package); }

class StaleOutputs {
 public:
  StaleOutputs(const Project& project, const Plan& plan)
      : registry_(project.registry()),
        engine_(registry_.engine()),
        folder_(project.output_folder()),
        targets_(project.targets().get()),
        top_(targets_.top()),
        plan_(plan) {}

  // Of what no action publishes by name.
  void declare() const;
  void remove() const;

 private:
  bool is_planned(const Target& target) const { return plan_.targets.contains(&target); }
  void add_unplanned_forms(const Target& library, std::set<std::string>& makers) const;
  std::set<std::string> unplanned_makers() const;
  std::string maker_by_name(std::string_view inner) const;
  bool needs_beside(const Target& target, std::string_view name, std::string_view origin) const;
  bool still_lies_beside(std::string_view inner, std::string_view origin) const;
  bool is_dropped_source(const std::string& link) const;
  bool may_lack_makers() const;
  std::set<std::string> makers_of_planned_programs() const;
  const Targets& loaders_in(std::string_view folder) const;

  const actions::Registry& registry_;
  engine::Engine& engine_;
  const std::string& folder_;
  const TargetGraph& targets_;
  const Target& top_;
  const Plan& plan_;
  mutable std::map<std::string, Targets, std::less<>> loaders_;
};

void StaleOutputs::declare() const {
  const engine::Graph& graph = engine_.graph();
  engine::OutputList& list = engine_.publisher().list();
  const size_t actions = graph.size();
  for (uint32_t index = 0; index < actions; ++index) {
    const engine::ActionId id{index};
    const std::vector<engine::Output>& outputs = graph.action(id).outputs;
    for (uint32_t at = 0; at < outputs.size(); ++at) {
      if (!outputs[at].copies_files || !graph.result(id)) continue;
      const std::shared_ptr<const cache::Tree> files = engine_.tree({id, at});
      for (const cache::TreeEntry& file : files->entries())
        list.declare(base::join(outputs[at].publish, file.path), registry_.info(id).maker);
    }
  }
  for (const auto& [path, copy] : plan_.copies) {
    const auto* produced = std::get_if<engine::Produced>(&copy.content);
    std::string maker = copy.maker;
    if (maker.empty() && copy.executable) maker = std::string(beside) + copy.origin;
    if (maker.empty() && produced != nullptr) maker = registry_.info(produced->action).maker;
    list.declare(path, maker);
  }
  for (const auto& [path, link] : plan_.links) list.declare(path, link.maker);
}

void StaleOutputs::add_unplanned_forms(const Target& library, std::set<std::string>& makers) const {
  const auto has_content = [&](const Target* part) {
    return !is_planned(*part) || plan_.targets.at(part).has_code || !part->keys.include.empty() ||
           !part->keys.headers.empty();
  };
  if ((!is_planned(library) || plan_.targets.at(&library).has_archive) &&
      library.siblings->programs_of(ProgramKind::Bin).empty())
    makers.insert(maker_of_form("objects", library));
  if (!has_content(&library) && std::ranges::none_of(link_order({&library}), has_content)) return;
  makers.insert(headers_maker(library));
  if (library.is_shared()) return;
  makers.insert({maker_of_form("static", library), maker_of_form("shared", library)});
  // A static form has lost such bindings from its keys.
  const Native& keys = library.is_native() ? library.owner->native.keys : library.keys;
  if (loads_own_library(keys) && (library.implies_form || library.form != Library::Shared))
    makers.insert(maker_of_form("loaded", library));
}

// Those that the manifests have, and that this build was not asked for.
std::set<std::string> StaleOutputs::unplanned_makers() const {
  std::set<std::string> makers{std::string(unrecorded_maker), "journal"};
  for (const Target* program : targets_.programs()) {
    if (!is_planned(*program)) makers.insert(program->maker());
    if (program->is(ProgramKind::Test)) makers.insert("coverage");
  }
  for (const Target* library : targets_.libraries()) {
    if (!is_planned(*library)) makers.insert(library->maker());
    if (library->is_shared()) makers.emplace(cxx_runtime_maker);
    if (library->package().is_member) add_unplanned_forms(*library, makers);
    if (!library->is_native()) continue;
    if (library->is_foreign()) makers.insert({project_maker(library->package()), "coverage"});
    makers.insert(generated_maker(library->package().name()));
    for (const Run& run : library->owner->script.runs) makers.insert(run_maker(library->package(), run));
  }
  for (const auto& [target, planned] : plan_.targets) makers.erase(generated_maker(target->package().name()));
  for (const std::string& maker : plan_.makers) makers.erase(maker);
  return makers;
}

// For an output that is listed without one. `inner` starts at out/PROFILE/TRIPLE.
std::string StaleOutputs::maker_by_name(std::string_view inner) const {
  const std::string& package = top_.package().name();
  if (std::optional<std::string_view> rest = base::below("gen", inner))
    return generated_maker(base::pop_name(*rest));
  if (inner == "lcov.info" || inner == "coverage.html") return "coverage";
  if (base::below("include", inner)) return headers_maker(top_);
  if (const auto journal = base::below(actions::audit_folder, inner)) {
    if (!journal->starts_with("maps/")) return "journal";
    inner = *base::below("maps", *journal);
  }
  if (std::optional<std::string_view> rest = base::below("obj", inner)) {
    const std::string owner(base::pop_name(*rest));
    const std::string table(base::pop_name(*rest));
    if (table == "tools" || table.starts_with("tool.")) return generated_maker(owner);
    if (owner != package) return maker_of_table(owner, "native");
    return table == archive_name(top_) ? maker_of_form("objects", top_) : table;
  }
  const std::string dotted = std::string(inner) + ".";
  for (const Target* program : top_.siblings->programs) {
    if (dotted.starts_with(base::join(folder_of(*program), program->name.value) + "."))
      return program->maker();
  }
  if (dotted.starts_with("lib" + package + ".a.")) return maker_of_form("static", top_);
  if (dotted.starts_with("lib" + package + ".") || dotted.starts_with(package + ".dll."))
    return maker_of_form("shared", top_);
  return std::string(beside);
}

bool StaleOutputs::needs_beside(const Target& target, std::string_view name, std::string_view origin) const {
  if (target.is(ProgramKind::Plugin) && name == file_of(target)) return true;
  if (is_planned(target)) return std::ranges::count(plan_.targets.at(&target).dylibs, name) > 0;
  if (target.is_shared() && (name == shared_names(target).own_name || name == actions::shared_cxx_runtime))
    return true;
  // A profile or a system library may have asked for it.
  if (name == actions::openmp_library) return true;
  // The names that its libraries give themselves have not been read.
  Texts files = target.keys.beside_binary;
  for (const Dylib& dylib : target.keys.dylibs) files.push_back(dylib.file);
  const auto is_original = [&](const Text& file) {
    const std::string_view own = base::basename(file.value);
    return own == name || own == base::basename(origin);
  };
  // A library that its language links by itself is a shared one.
  return std::ranges::any_of(files, is_original) ||
         (target.program == nullptr && name == "lib" + target.name.value + ".so");
}

// The targets that may have something put beside the binaries of a folder.
const Targets& StaleOutputs::loaders_in(std::string_view folder) const {
  if (const auto known = loaders_.find(folder); known != loaders_.end()) return known->second;
  Targets users;
  for (const Target* program : targets_.programs()) {
    if (!program->package().is_member || folder_of(*program) != folder) continue;
    users.push_back(program);
    base::append(users, program->siblings->programs_of(ProgramKind::Plugin));
  }
  for (const Target* library : targets_.libraries()) {
    if (folder.empty() && library->package().is_member) users.push_back(library);
  }
  return loaders_.emplace(folder, link_order(users)).first->second;
}

bool StaleOutputs::still_lies_beside(std::string_view inner, std::string_view origin) const {
  return std::ranges::any_of(loaders_in(base::parent(inner)), [&](const Target* user) {
    return needs_beside(*user, base::basename(inner), origin);
  });
}

// A program that this build leaves alone may have been built with features that are off now, and may need
// libraries that the graph now lacks.
bool StaleOutputs::may_lack_makers() const {
  const PackageList& members = targets_.packages().members;
  const auto has_features = [](const Package& package) { return !package.manifest.features.empty(); };
  const auto leaves_a_program = [&](const Package* member) {
    const auto is_built = [&](const Target* program) { return is_planned(*program); };
    return std::ranges::count_if(targets_.targets_of(*member).programs_of(ProgramKind::Bin), is_built) <
           std::ranges::count(member->manifest.programs, ProgramKind::Bin, &Program::kind);
  };
  return std::ranges::any_of(targets_.packages().all, has_features) &&
         std::ranges::any_of(members, leaves_a_program);
}

std::set<std::string> StaleOutputs::makers_of_planned_programs() const {
  std::set<std::string> makers;
  for (const auto& [target, planned] : plan_.targets) {
    if (target->program != nullptr) makers.insert(target->maker());
  }
  return makers;
}

bool StaleOutputs::is_dropped_source(const std::string& link) const {
  if (std::optional<std::string_view> rest = base::below(actions::build_tools_folder, link)) {
    if (base::pop_name(*rest) == actions::audit_folder)
      rest = base::below("maps/obj", rest->substr(rest->starts_with('/') ? 1 : 0));
    const std::string_view package = rest ? base::pop_name(*rest) : "";
    return std::ranges::none_of(targets_.configured(), [&](const ConfiguredPackage& owner) {
      return owner.is_for_build && owner.package().name() == package;
    });
  }
  if (base::below(actions::toolchain_trees_folder, link)) return false;
  if (!base::below(actions::packages_folder, link) && !base::below(actions::trees_folder, link)) return false;
  return std::ranges::none_of(plan_.files, [&](const PackageFiles& files) {
    return files.package().shown == link ||
           std::ranges::any_of(files.roots(), [&](const auto& root) { return root.second->path == link; });
  });
}

void StaleOutputs::remove() const {
  engine::OutputList& list = engine_.publisher().list();
  const engine::Folders& folders = engine_.folders();
  std::vector<std::string> dropped_profiles = own_output_folders(folders, list);
  std::erase_if(dropped_profiles, [&](const std::string& folder) {
    return has_profile(top_.package().manifest, std::string(base::basename(base::parent(folder))));
  });
  const std::set<std::string> unplanned = unplanned_makers();
  const std::optional<std::set<std::string>> only =
      may_lack_makers() ? std::optional(makers_of_planned_programs()) : std::nullopt;
  const auto is_stale = [&](const std::string& path, const std::string& listed) {
    const std::optional<std::string_view> inner = base::below(folder_, path);
    if (!inner) {
      const auto holds_it = [&](const std::string& folder) { return base::below(folder, path).has_value(); };
      return is_dropped_source(path) ||
             (listed != unrecorded_maker && std::ranges::any_of(dropped_profiles, holds_it));
    }
    if (list.is_declared(path)) return false;
    const std::string maker = listed.empty() ? maker_by_name(*inner) : listed;
    if (only) return only->contains(maker);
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

}  // namespace

std::string library_maker(const Target& library) {
  if (library.is_shared()) return library.maker();
  if (library.implies_form) return maker_of_form("loaded", library);
  if (library.form == Library::None) return maker_of_form("objects", library);
  return maker_of_form(library.form == Library::Static ? "static" : "shared", library);
}

std::string shared_form_maker(const Target& library) { return maker_of_form("shared", library); }

std::string headers_maker(const Target& library) {
  return library.is_native() && library.package().is_top() ? "headers" : maker_of_form("headers", library);
}

std::string project_maker(const Package& package) { return "project " + package.name(); }

std::string run_maker(const Package& package, const Run& run) {
  return "run " + package.name() + ":" + (run.outputs.empty() ? run.output_folders : run.outputs).front();
}

void publish(const Project& project, const Plan& plan) {
  const StaleOutputs stale(project, plan);
  stale.declare();
  stale.remove();
  engine::Engine& engine = project.registry().engine();
  for (const auto& [path, copy] : plan.copies) engine.publish(path, copy.content, copy.executable);
  for (const auto& [path, link] : plan.links) engine.publisher().link(path, link.target);
}

}  // namespace project
