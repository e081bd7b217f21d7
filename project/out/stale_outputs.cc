#include "project/out/stale_outputs.h"

#include <algorithm>

#include "actions/paths.h"
#include "project/manifest/keys.h"
#include "project/out/output_base.h"
#include "project/out/unlisted_outputs.h"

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

// The library's files are named after the package.
std::string maker_of_form(std::string_view form, const Package& root) {
  return std::string(form) + " " + root.name();
}

class StaleOutputs {
 public:
  StaleOutputs(const Project& project, const Plan& plan)
      : registry_(project.registry()),
        engine_(registry_.engine()),
        request_(project.request()),
        folder_(project.output_folder()),
        targets_(project.targets().get()),
        root_(targets_.root_library()),
        plan_(plan) {}

  // Of what no action publishes by name.
  void declare() const;
  void remove() const;

 private:
  bool is_planned(const Target& target) const { return plan_.targets.contains(&target); }
  std::string library_maker(std::string_view form) const { return maker_of_form(form, root_.package()); }
  std::set<std::string> unplanned_makers() const;
  std::string maker_by_name(std::string_view inner) const;
  bool needs_beside(const Target& target, std::string_view name, std::string_view origin) const;
  bool still_lies_beside(std::string_view inner, std::string_view origin) const;
  bool is_dropped_source(const std::string& link) const;

  const actions::Registry& registry_;
  engine::Engine& engine_;
  const Request& request_;
  const std::string& folder_;
  const TargetGraph& targets_;
  const Target& root_;
  const Plan& plan_;
};

void StaleOutputs::declare() const {
  const engine::Graph& graph = engine_.graph();
  engine::OutputList& list = engine_.publisher().list();
  const std::string library = project::library_maker(request_, root_.package());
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
    std::string maker;
    if (base::below(base::join(folder_, "include"), path)) {
      maker = request_.implies_library ? library : "headers";
    } else if (copy.executable) {
      maker = std::string(beside) + copy.origin;
    } else {
      maker = produced != nullptr ? registry_.info(produced->action).maker : "";
      if (maker.empty()) maker = library;
    }
    list.declare(path, maker);
  }
  for (const auto& [path, target] : plan_.links) list.declare(path, library);
}

// Those that the manifest has, and that this build was not asked for.
std::set<std::string> StaleOutputs::unplanned_makers() const {
  std::set<std::string> makers{std::string(unrecorded_maker), "journal"};
  for (const Target* program : targets_.programs()) {
    if (!is_planned(*program)) makers.insert(program->maker());
  }
  for (const Target* library : targets_.libraries()) {
    if (!is_planned(*library)) makers.insert(library->maker());
  }
  const Manifest& manifest = root_.package().manifest;
  if (has_program(manifest, ProgramKind::Test)) makers.insert("coverage");
  if (plan_.targets.at(&root_).has_archive && !has_program(manifest, ProgramKind::Bin))
    makers.insert(library_maker("objects"));

  const auto has_content = [&](const Target* library) {
    return plan_.targets.at(library).has_code || !library->keys.include.empty() ||
           !library->keys.headers.empty();
  };
  if (std::ranges::none_of(link_order({&root_}), has_content)) return makers;
  const Library made = plan_.install.library ? request_.library : Library::None;
  if (made == Library::None) makers.insert("headers");
  if (made != Library::Static) makers.insert(library_maker("static"));
  if (made != Library::Shared) makers.insert(library_maker("shared"));
  if (made != Library::Shared && loads_own_library(for_target(manifest.library, request_.platform)))
    makers.insert(library_maker("loaded"));
  return makers;
}

// For an output that is listed without one. `inner` starts at out/PROFILE/TRIPLE.
std::string StaleOutputs::maker_by_name(std::string_view inner) const {
  const std::string& package = root_.package().name();
  if (std::optional<std::string_view> rest = base::below("gen", inner)) {
    const std::string owner(base::pop_name(*rest));
    return owner == package ? root_.maker() : "package " + owner;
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
  for (const Target* target : targets_.programs()) {
    const Program& program = *target->program;
    if (dotted.starts_with(base::join(traits_of(program.kind).folder, program.name.value) + "."))
      return target->maker();
  }
  if (dotted.starts_with("lib" + package + ".a.")) return library_maker("static");
  if (dotted.starts_with("lib" + package + ".") || dotted.starts_with(package + ".dll."))
    return library_maker("shared");
  return std::string(beside);
}

bool StaleOutputs::needs_beside(const Target& target, std::string_view name, std::string_view origin) const {
  const Program* program = target.program;
  if (program != nullptr && program->kind == ProgramKind::Plugin &&
      name == program->name.value + std::string(request_.platform.shared_ending()))
    return true;
  if (is_planned(target)) return std::ranges::count(plan_.targets.at(&target).dylibs, name) > 0;
  // The names that its libraries give themselves have not been read.
  Texts files = target.keys.beside_binary;
  for (const Dylib& dylib : target.keys.dylibs) files.push_back(dylib.file);
  const auto is_original = [&](const Text& file) {
    const std::string_view own = base::basename(file.value);
    return own == name || own == base::basename(origin);
  };
  // A library that its language links by itself is a shared one.
  return std::ranges::any_of(files, is_original) ||
         (program == nullptr && name == "lib" + target.package().name() + ".so");
}

bool StaleOutputs::still_lies_beside(std::string_view inner, std::string_view origin) const {
  const std::string_view folder = base::parent(inner);
  const auto lies_there = [&](const Target* program) {
    return traits_of(program->program->kind).folder == folder;
  };
  if (!folder.empty() && std::ranges::none_of(targets_.programs(), lies_there)) return false;
  Targets users;
  for (const Target* program : targets_.programs()) {
    if (lies_there(program) || program->program->kind == ProgramKind::Plugin) users.push_back(program);
  }
  base::append(users, folder.empty() ? link_order({&root_}) : targets_.libraries());
  return std::ranges::any_of(
      users, [&](const Target* user) { return needs_beside(*user, base::basename(inner), origin); });
}

bool StaleOutputs::is_dropped_source(const std::string& link) const {
  if (!base::below(actions::packages_folder, link) && !base::below(actions::trees_folder, link)) return false;
  return std::ranges::none_of(plan_.files, [&](const PackageFiles& files) {
    return std::ranges::any_of(files.roots(), [&](const auto& root) { return root.second->path == link; });
  });
}

void StaleOutputs::remove() const {
  engine::OutputList& list = engine_.publisher().list();
  const engine::Folders& folders = engine_.folders();
  std::vector<std::string> dropped_profiles = own_output_folders(folders, list);
  std::erase_if(dropped_profiles, [&](const std::string& folder) {
    return has_profile(root_.package().manifest, std::string(base::basename(base::parent(folder))));
  });
  const std::set<std::string> unplanned = unplanned_makers();
  const auto is_stale = [&](const std::string& path, const std::string& listed) {
    const std::optional<std::string_view> inner = base::below(folder_, path);
    if (!inner) {
      const auto holds_it = [&](const std::string& folder) { return base::below(folder, path).has_value(); };
      return is_dropped_source(path) ||
             (listed != unrecorded_maker && std::ranges::any_of(dropped_profiles, holds_it));
    }
    if (list.is_declared(path)) return false;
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

}  // namespace

std::string library_maker(const Request& request, const Package& root) {
  if (request.implies_library) return maker_of_form("loaded", root);
  if (request.library == Library::None) return maker_of_form("objects", root);
  return maker_of_form(request.library == Library::Static ? "static" : "shared", root);
}

void publish(const Project& project, const Plan& plan) {
  const StaleOutputs stale(project, plan);
  stale.declare();
  stale.remove();
  engine::Engine& engine = project.registry().engine();
  for (const auto& [path, copy] : plan.copies) engine.publish(path, copy.content, copy.executable);
  for (const auto& [path, target] : plan.links) engine.publisher().link(path, target);
}

}  // namespace project
