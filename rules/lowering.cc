#include "rules/lowering.h"

#include <fmt/core.h>

#include <algorithm>

#include "rules/compile_commands.h"
#include "rules/manifest/keys.h"
#include "rules/products.h"
#include "rules/trees.h"
#include "rules/units.h"
#include "rules/workspace.h"

namespace rules {
namespace {

std::vector<Edge> edges_of(const Package& package, const Program* program) {
  std::vector<Edge> edges = package.dependencies;
  if (program != nullptr && program->kind != ProgramKind::Bin) base::append(edges, package.dev_dependencies);
  return edges;
}

bool asks_for_host(const Native& native) {
  return std::ranges::any_of(native.libs,
                             [](const Text& name) { return !actions::is_toolchain_library(name.value); });
}

engine::ActionId producer_of(const engine::Input& input) {
  return std::get<engine::Produced>(input.content).action;
}

}  // namespace

Lowering::Lowering(Steps& steps, Request request, const std::optional<std::string>& manifest)
    : steps_(steps),
      engine_(steps.engine()),
      request_(std::move(request)),
      target_(actions::host_target),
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
  Component component{
      .program = program,
      .native = for_target(program != nullptr ? program->layers : package.manifest.library, target_)};
  component.sees_host = asks_for_host(component.native);
  if (program == nullptr) {
    component.files =
        &files_.emplace_back(package, engine_, fmt::format("{}/gen/{}", folder_, package.name()));
  } else {
    const Component& library = library_of(package);
    component.files = library.files;
    component.sees_host |= library.sees_host;
    component.visible.push_back(&library);
  }
  for (const Package* visible : visible_through(edges_of(package, program))) {
    if (visible != &package) component.visible.push_back(&library_of(*visible));
  }
  return component;
}

std::vector<const Component*> Lowering::linked_into(const Component& program) {
  PackageList direct;
  for (const Edge& edge : edges_of(program.package(), program.program)) direct.push_back(edge.package);
  direct.push_back(&program.package());
  std::vector<const Component*> libraries;
  for (const Package* package : with_dependencies(direct)) libraries.push_back(&library_of(*package));
  return libraries;
}

// It depends on every table, asked for or not, so that `build` and `test` share their objects.
void Lowering::choose_toolchain() {
  const auto kind =
      request_.toolchain.value_or(packages_.root().manifest.toolchain.value_or(actions::ToolchainKind::Zig));
  const bool uses_host =
      std::ranges::any_of(libraries_, [](const auto& library) { return library.second.sees_host; }) ||
      std::ranges::any_of(programs_, &Component::sees_host);
  toolchain_ = kind == actions::ToolchainKind::Zig
                   ? actions::zig_toolchain(engine_, host_, target_, uses_host)
                   : actions::host_toolchain(engine_, host_);
}

void Lowering::make_components() {
  for (const Package& package : packages_.all()) library_of(package);
  const Package& root = packages_.root();
  for (const Program& program : root.manifest.programs) programs_.push_back(component_of(root, &program));
}

std::vector<TreeRequest> Lowering::trees_read_by(const std::vector<Component*>& wanted) {
  std::vector<TreeRequest> requests;
  for (const Component* component : wanted) {
    TreeNames names = trees_named_by(component->native);
    names.merge(trees_named_by(component->package().manifest.generated, target_));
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
  const std::vector<TreeRequest> requests = trees_read_by(wanted);
  bring_trees(requests, sources_, steps_);
  packages_.save_lock();
  for (const auto& [files, names] : requests) {
    generate(*files, target_, steps_);
    const Package& package = files->package();
    if (package.is_root() || package.is_fetched()) continue;
    const std::string& path = files->roots().at("").path;
    engine_.publisher().link(path, package.folder);
    steps_.show_as(path, package.shown);
  }
}

std::vector<Move> Lowering::fetch(const std::vector<std::string>& trees) {
  make_components();
  std::vector<Component*> all;
  for (const Package& package : packages_.all()) all.push_back(&library_of(package));
  for (Component& program : programs_) all.push_back(&program);
  std::vector<TreeRequest> requests = trees_read_by(all);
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
void Lowering::add_for_editors(std::vector<const Component*>& components) {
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

Plan Lowering::plan() {
  const Package& root = packages_.root();
  const std::vector<const Program*> selected = select_programs(root.manifest, request_);
  make_components();
  choose_toolchain();
  context_.emplace(steps_, *toolchain_, host_, target_, profile_, folder_, libraries_);

  std::vector<Component*> programs;
  PackageList needed{&root};
  for (Component& program : programs_) {
    if (std::ranges::find(selected, program.program) == selected.end()) continue;
    programs.push_back(&program);
    for (const Edge& edge : edges_of(root, program.program)) needed.push_back(edge.package);
  }
  std::vector<Component*> wanted;
  for (const Package* package : with_dependencies(needed)) wanted.push_back(&library_of(*package));
  base::append(wanted, programs);

  make_roots(wanted);
  for (Component* component : wanted) plan_units(*component, *context_);
  Plan plan{.notes = packages_.warnings()};
  std::vector<const Component*> for_editors(wanted.begin(), wanted.end());
  add_for_editors(for_editors);
  if (auto note = write_compile_commands(for_editors, *context_)) plan.notes.push_back(std::move(*note));

  engine::ViewSpec archiver_mounts = toolchain_->mounts(false);
  archiver_mounts.push_back({context_->objects_folder(), engine::InputFolder{}});
  const auto archiver_view = std::make_shared<const engine::ViewSpec>(std::move(archiver_mounts));
  const bool has_bins = std::ranges::any_of(
      root.manifest.programs, [](const Program& program) { return program.kind == ProgramKind::Bin; });
  for (Component* component : wanted) {
    add_compiles(*component, *context_);
    if (component->program != nullptr) continue;
    const bool is_product = component->package().is_root() && !has_bins;
    add_archive(*component, *context_, is_product, archiver_view);
    if (!component->archive) continue;
    plan.goals.push_back(producer_of(*component->archive));
    if (is_product)
      plan.artifacts.push_back({"library", root.name(), component->archive->path, plan.goals.back()});
  }
  for (const auto& [path, file] :
       std::get<engine::AssembledTree>(library_of(root).files->roots().at("gen").source).files) {
    plan.goals.push_back(file.action);
  }
  for (const Component* program : programs) {
    const engine::Input binary = add_link(*program, linked_into(*program), *context_);
    plan.goals.push_back(producer_of(binary));
    plan.artifacts.push_back({std::string(traits_of(program->program->kind).artifact),
                              program->program->name.value, binary.path, plan.goals.back()});
    if (request_.goal == Goal::Test) plan.goals.push_back(add_run(*program, binary, *context_));
    if (request_.goal == Goal::Bench) plan.benches.push_back(add_run(*program, binary, *context_));
  }
  return plan;
}

}  // namespace rules
