#include "rules/lowering.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "rules/compile_commands.h"
#include "rules/link/library.h"
#include "rules/link/pascal.h"
#include "rules/link/prebuilt.h"
#include "rules/manifest/keys.h"
#include "rules/own_names.h"
#include "rules/script/script.h"
#include "rules/search_folders.h"
#include "rules/units.h"
#include "rules/workspace.h"

namespace rules {
namespace {

std::vector<Edge> edges_of(const Package& package, const Program* program) {
  std::vector<Edge> edges = package.dependencies;
  if (program != nullptr && program->is_run()) base::append(edges, package.dev_dependencies);
  return edges;
}

engine::ActionId producer_of(const engine::Input& input) {
  return std::get<engine::Produced>(input.content).action;
}

}  // namespace

Lowering::Lowering(Steps& steps, Request request, const std::optional<std::string>& manifest)
    : steps_(steps),
      engine_(steps.engine()),
      request_(std::move(request)),
      target_(request_.target),
      sources_(steps, request_.fetch),
      packages_(steps, sources_, manifest),
      profile_(resolve_profile(packages_.root().manifest, request_.profile)),
      folder_(output_folder(request_.profile, target_)),
      host_(engine_) {}

Component& Lowering::library_of(const Package& package) {
  if (const auto found = libraries_.find(&package); found != libraries_.end()) return found->second;
  return libraries_.emplace(&package, component_of(package, nullptr)).first->second;
}

Component Lowering::component_of(const Package& package, const Program* program) {
  const bool shared = program != nullptr ? program->kind == ProgramKind::Plugin
                                         : package.is_root() && request_.library == Library::Shared;
  Component component{
      .program = program,
      .native = for_target(program != nullptr ? program->layers : package.manifest.library, target_, shared)};
  if (program == nullptr) {
    component.files =
        &files_.emplace_back(package, engine_, fmt::format("{}/gen/{}", folder_, package.name()));
  } else {
    const Component& library = library_of(package);
    component.files = library.files;
    component.visible.push_back(&library);
  }
  for (const Package* visible : visible_through(edges_of(package, program))) {
    if (visible != &package) component.visible.push_back(&library_of(*visible));
  }
  return component;
}

Components Lowering::linked_into(const Component& component) {
  PackageList direct;
  for (const Edge& edge : edges_of(component.package(), component.program)) direct.push_back(edge.package);
  direct.push_back(&component.package());
  std::vector<const Component*> libraries;
  for (const Package* package : with_dependencies(direct)) libraries.push_back(&library_of(*package));
  if (component.program != nullptr) libraries.push_back(&component);
  return libraries;
}

void Lowering::choose_toolchain() {
  const auto kind = kind_ =
      request_.toolchain.value_or(packages_.root().manifest.toolchain.value_or(actions::ToolchainKind::Zig));
  // Every binary links these libraries. What any other table asks of this machine is its own affair.
  const bool uses_host =
      std::ranges::any_of(linked_into(library_of(packages_.root())), &Component::sees_host);
  actions::CompileOptions& options = profile_.compile;
  const bool native_only =
      kind == actions::ToolchainKind::Host || options.instrumentation != actions::Instrumentation::None;
  if ((native_only && !target_.is_host()) || (kind == actions::ToolchainKind::Host && target_.glibc != 0)) {
    const bool own = kind == actions::ToolchainKind::Host;
    throw base::Error("BLD0004",
                      fmt::format("{} serves only {}, and the build is for {}",
                                  own ? "the host toolchain" : "the profile '" + request_.profile + "'",
                                  actions::host_target.triple, target_.name()),
                      own ? "build with `--toolchain zig`" : "build it without --target");
  }
  options.position_independent =
      request_.library != Library::None || has_program(packages_.root().manifest, ProgramKind::Plugin);
  // Another compiler could not link an archive of bitcode.
  options.lto =
      options.lto && target_.format != actions::Format::MachO && request_.library != Library::Static;
  toolchain_ = kind == actions::ToolchainKind::Zig
                   ? actions::zig_toolchain(engine_, host_, target_, uses_host)
                   : actions::host_toolchain(engine_, host_);
}

// Tools are built the same for every profile and target, so those share them.
const Context& Lowering::tool_context() {
  if (tool_context_) return *tool_context_;
  if (!target_.is_host())
    tool_toolchain_ = actions::zig_toolchain(engine_, host_, actions::host_target, false);
  static const Profile plain{{.optimisation = 1}};
  return tool_context_.emplace(request_, steps_, tool_toolchain_ ? *tool_toolchain_ : *toolchain_, host_,
                               actions::host_target, plain, folder_, libraries_);
}

void Lowering::make_components() {
  for (const Package& package : packages_.all()) library_of(package);
  const Package& root = packages_.root();
  PackageList with_scripts;
  for (const Package& package : packages_.all()) {
    check_own_names(*library_of(package).files);
    if (has_script(*library_of(package).files)) with_scripts.push_back(&package);
  }
  require_trust(root, with_scripts);
  for (const Package* package : with_scripts)
    run_script(library_of(*package), {steps_, sources_, request_, profile_, libraries_});
  library_of(root).script.trees.merge(trees_named_by(profile_));
  for (auto& [package, library] : libraries_)
    library.sees_host = target_.is_host() && asks_for_host(library.native);
  for (const Program& program : root.manifest.programs) {
    Component& component = programs_.emplace_back(component_of(root, &program));
    component.sees_host =
        library_of(root).sees_host || (target_.is_host() && asks_for_host(component.native));
  }
}

std::vector<TreeRequest> Lowering::tree_requests(const std::vector<Component*>& wanted) {
  std::vector<TreeRequest> requests;
  for (const Component* component : wanted) {
    TreeNames names = trees_read_by(*component, target_);
    const auto same = std::ranges::find(requests, component->files, &TreeRequest::first);
    if (same == requests.end()) {
      requests.emplace_back(component->files, std::move(names));
    } else {
      same->second.merge(names);
    }
  }
  return requests;
}

void Lowering::make_roots(const std::vector<Component*>& wanted) {
  const std::vector<TreeRequest> requests = tree_requests(wanted);
  bring_trees(requests, sources_, steps_);
  packages_.save_lock();
  for (const auto& [files, names] : requests) {
    const Package& package = files->package();
    if (package.is_root() || package.is_fetched()) continue;
    const std::string& path = files->roots().at("").path;
    engine_.publisher().link(path, package.folder);
    steps_.show_as(path, package.shown);
  }
  std::vector<engine::ActionId> folder_makers;
  for (const auto& [files, names] : requests) {
    Generated& generated = generated_.emplace_back(library_of(files->package()), *context_,
                                                   [this]() -> const Context& { return tool_context(); });
    base::append(folder_makers, generated.folder_makers());
  }
  engine_.require(folder_makers);
  for (Generated& generated : generated_) generated.open();
}

std::vector<Move> Lowering::fetch(const std::vector<std::string>& trees) {
  make_components();
  std::vector<Component*> all;
  for (const Package& package : packages_.all()) all.push_back(&library_of(package));
  for (Component& program : programs_) all.push_back(&program);
  std::vector<TreeRequest> requests = tree_requests(all);
  requests.front().second.insert(trees.begin(), trees.end());
  if (request_.fetch.update) {
    // What other targets read moves along, and nothing else is worth a download.
    const std::vector<std::string>& asked = *request_.fetch.update;
    std::vector<std::string> known;
    for (auto& [files, names] : requests) {
      const Package& package = files->package();
      if (sources_.pins().has({package.name()}) || package.is_fetched()) known.push_back(package.name());
      for (const VendorTree& tree : package.manifest.trees) {
        const std::string& name = tree.name.value;
        if (tree.source.kind == Source::Kind::Git) known.push_back(name);
        if (sources_.pins().has({name, package.name()}) || std::ranges::find(asked, name) != asked.end())
          names.insert(name);
        if (tree.source.kind != Source::Kind::Git) names.erase(name);
      }
    }
    check_update(asked, known);
  }
  bring_trees(requests, sources_, steps_);
  return packages_.save_lock();
}

// An editor wants the root's other programs too, as far as they can be known without making anything.
void Lowering::add_for_editors(Components& components) {
  for (Component& program : programs_) {
    if (std::ranges::find(components, &program) != components.end()) continue;
    try {
      plan_units(program, *context_);
      components.push_back(&program);
    } catch (const base::Error&) {
      // The fault is reported when that program is asked for.
    }
  }
}

// The libraries, each after its dependencies, and then the programs.
std::vector<Component*> Lowering::select_components() {
  const Package& root = packages_.root();
  std::vector<Component*> programs;
  PackageList needed{&root};
  for (const Program* selected : selected_) {
    programs.push_back(&*std::ranges::find(programs_, selected, &Component::program));
    for (const Edge& edge : edges_of(root, selected)) needed.push_back(edge.package);
  }
  std::vector<Component*> wanted;
  for (const Package* package : with_dependencies(needed)) wanted.push_back(&library_of(*package));
  base::append(wanted, programs);
  return wanted;
}

void Lowering::add_libraries(const std::vector<Component*>& wanted, Plan& plan) {
  engine::ViewSpec mounts = toolchain_->mounts(false, {});
  mounts.push_back({context_->objects_folder(), engine::InputFolder{}});
  const auto view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
  const Package& root = packages_.root();
  const bool has_bins = has_program(root.manifest, ProgramKind::Bin);
  for (Component* component : wanted) {
    if (component->program != nullptr) continue;
    const bool is_product = component->package().is_root() && !has_bins &&
                            request_.library == Library::None && request_.goal == Goal::Build;
    add_archive(*component, *context_, is_product, view);
    add_pascal_library(*component,
                       component->pascal_sources.empty() ? Components{component} : linked_into(*component),
                       *context_, plan);
    if (component->pascal_library) plan.goals.push_back(*component->pascal_library);
    if (!component->archive) continue;
    plan.goals.push_back(producer_of(*component->archive));
    if (is_product)
      plan.artifacts.push_back({.kind = "library",
                                .name = root.name(),
                                .path = component->archive->path,
                                .action = plan.goals.back()});
  }
  // A library without headers is only a part of its package's programs.
  const bool is_private = request_.goal == Goal::Install && (has_bins || !library_of(root).archive) &&
                          public_headers(library_of(root)).empty();
  if (request_.library != Library::None && !is_private)
    add_library(linked_into(library_of(root)), *context_, plan);
}

// Up to the point where every component knows its sources and its flags.
void Lowering::prepare(const std::vector<Component*>& wanted) {
  const Component& library = library_of(packages_.root());
  choose_toolchain();
  context_.emplace(request_, steps_, *toolchain_, host_, target_, profile_, folder_, libraries_);
  make_roots(wanted);
  ask_pkg_config(wanted, *context_);
  for (Component* component : wanted) {
    // Programs use the library as a dependent would, and see what it sees.
    if (component->program != nullptr) {
      base::append(component->pkg_cflags, library.pkg_cflags);
      base::append_new(component->host_folders, library.host_folders);
    }
    find_prebuilt(*component, *context_);
    plan_units(*component, *context_);
  }
}

// Headers are read with the bundled libclang, whichever toolchain compiles.
actions::Toolchain& Lowering::zig() {
  if (kind_ == actions::ToolchainKind::Zig) return *toolchain_;
  if (!reading_toolchain_) reading_toolchain_ = actions::zig_toolchain(engine_, host_, target_, true);
  return *reading_toolchain_;
}

std::string Lowering::bind(Binding binding) {
  make_components();
  Component& library = library_of(packages_.root());
  if (binding.header.value.starts_with('/')) {
    library.sees_host |= target_.is_host() && actions::is_system_folder(binding.header.value);
    binding.header.value = add_outside_tree(*library.files, binding.header, steps_);
  }
  library.native.bindings = {binding};
  std::vector<Component*> wanted;
  for (const Package* package : with_dependencies({&packages_.root()}))
    wanted.push_back(&library_of(*package));
  prepare(wanted);
  const engine::ActionId made =
      add_binding(library, binding, zig(), binding.library.value_or(packages_.root().name()), "", *context_);
  engine_.require({made});
  return engine_.read({made});
}

Plan Lowering::plan() {
  const Package& root = packages_.root();
  selected_ = select_programs(root.manifest, request_);
  // Before the root's folder is listed, which would otherwise change under this very build.
  const std::optional<base::Diagnostic> no_link = link_compile_commands(engine_);
  // A module must never be newer than the library that it loads.
  const bool implies_library = request_.library == Library::None && !target_.is_static() &&
                               loads_own_library(for_target(root.manifest.library, target_));
  if (implies_library) request_.library = Library::Shared;
  make_components();
  if (request_.library == Library::Static) {
    std::erase_if(library_of(root).native.bindings, [](const Binding& binding) {
      return !binding.library && actions::find_binding_language(binding.language)->loads_library;
    });
  }
  const std::vector<Component*> wanted = select_components();
  prepare(wanted);
  Plan plan{.notes = packages_.warnings(),
            .shipment = {root.name(), root.manifest.version.value_or(Text{"0"}).value}};
  for (const Generated& generated : generated_) base::append(plan.notes, generated.warnings());
  for (const Component* component : wanted) {
    base::append(plan.notes, component->script.warnings);
    base::append(plan.notes, check_search_folders(*component, *context_));
  }
  Components for_editors(wanted.begin(), wanted.end());
  add_for_editors(for_editors);
  write_compile_commands(for_editors, *context_);
  if (no_link) plan.notes.push_back(*no_link);

  add_bindings(wanted, [this]() -> actions::Toolchain& { return zig(); }, *context_);
  add_d_modules(wanted, [this](const Component& component) { return linked_into(component); }, *context_);
  for (Component* component : wanted) {
    for (const Module& module : component->modules) plan.goals.push_back(module.action);
    add_compiles(*component, *context_);
    if (component->program != nullptr) linked_.push_back({linked_into(*component)});
  }
  for (const auto& [path, file] :
       std::get<engine::AssembledTree>(library_of(root).files->roots().at("gen").source).files)
    plan.goals.push_back(file.action);
  add_libraries(wanted, plan);
  std::vector<Components> checked;
  for (const Linked& linked : linked_) {
    if (linked.parts.back()->program->kind != ProgramKind::Plugin) checked.push_back(linked.parts);
  }
  if (checked.empty()) checked.push_back(linked_into(library_of(root)));
  add_programs(linked_, *context_, plan);
  for (const Components& parts : request_.checks_links ? checked : std::vector<Components>()) {
    if (const std::optional<engine::ActionId> check = binding_check_.add(parts, *context_))
      plan.goals.push_back(*check);
  }
  refuse_clashes(plan, folder_);
  Components programs;
  for (const Component& program : programs_) programs.push_back(&program);
  stale_
      .emplace(*context_, library_of(root), std::move(programs), Components(wanted.begin(), wanted.end()),
               implies_library)
      .declare(plan);
  return plan;
}

void Lowering::complete(const Plan& plan) {
  stale_->remove(plan);
  for (const auto& [path, copy] : plan.copies) engine_.publish(path, copy.content, copy.executable);
  for (const auto& [path, target] : plan.links) engine_.publisher().link(path, target);
}

std::optional<CoverageSummary> Lowering::coverage() {
  if (request_.goal != Goal::Test || profile_.compile.instrumentation != actions::Instrumentation::Coverage ||
      linked_.empty())
    return std::nullopt;
  return measure_coverage(linked_, *context_);
}

}  // namespace rules
