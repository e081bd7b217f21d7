#include "project/target_graph.h"

#include <algorithm>
#include <unordered_set>

#include "project/outputs/output_names.h"
#include "project/started_programs.h"
#include "project/uses.h"

namespace project {
namespace {

void see_through_dependencies(Target& target) {
  if (target.kind == Target::Kind::CLibrary) {
    target.visible = target.siblings->native().visible;
    base::append(target.inherits, target.siblings->native().inherits);
    return;
  }
  const auto is_own = [&](const Target* library) {
    return library->owner == target.owner && target.kind != Target::Kind::Tool;
  };
  Targets nearest = target.dependencies;
  std::ranges::stable_partition(nearest, is_own);
  target.visible = with_exported(nearest);
  for (const Target* library : target.visible) {
    if (!is_own(library)) continue;
    target.inherits.push_back(library);
    base::append(target.inherits, library->members);
  }
}

}  // namespace

TargetGraph::TargetGraph(const Packages& packages, std::deque<ConfiguredPackage> configured,
                         const Request& request)
    : packages_(&packages), configured_(std::move(configured)) {
  for (const ConfiguredPackage& owner : configured_) add_targets(owner, request);
  for (Target& target : all_) connect_uses(target, *this);
  refuse_library_cycles(all_);
  for (Target& target : all_) see_through_dependencies(target);
  for (Target& target : all_) {
    if (target.program != nullptr && target.program->is_run()) connect_test(target);
  }
  for (const ConfiguredPackage& owner : configured_) {
    add_script_programs(owner);
    if (owner.package().manifest.foreign || std::ranges::any_of(owner.script.runs, &Run::sees_dependencies))
      add_foreign_needs(owner);
  }
  mark_position_independent();
  refuse_clashing_outputs(*this);

  const auto links_native = [&](const Target* target) {
    return target->is_native() || std::ranges::count(target->inherits, &top()) > 0;
  };
  if (!packages.is_workspace() && std::ranges::all_of(top().siblings->libraries, links_native) &&
      std::ranges::all_of(top().siblings->programs, links_native))
    common_libraries_ = link_order({&top()});
}

Target& TargetGraph::add(Target target) {
  target.siblings = &by_package_[{&target.package(), target.owner->is_for_build}];
  return all_.emplace_back(std::move(target));
}

void TargetGraph::add_targets(const ConfiguredPackage& owner, const Request& request) {
  const Manifest& manifest = owner.package().manifest;
  PackageTargets& siblings = by_package_[{&owner.package(), owner.is_for_build}];
  const auto add_library = [&](const Text& name, LibraryKeys library) -> Target& {
    const bool has_c_libraries = siblings.libraries.empty() && !owner.script.c_libraries.empty();
    // Headers alone make no shared library.
    if (library.keys.sources.empty() && library.keys.archives.empty() && !has_c_libraries)
      library.keys.shared = false;
    if (library.form == Library::Static)
      std::erase_if(library.keys.bindings, std::mem_fn(&Binding::loads_own_library));
    Target& target = add({.owner = &owner,
                          .name = name,
                          .keys = std::move(library.keys),
                          .form = library.form,
                          .implies_form = library.implies_form});
    siblings.libraries.push_back(&target);
    return target;
  };
  // The defaults are not for a foreign project.
  Target& native = add_library(manifest.name, manifest.foreign ? LibraryKeys() : owner.native);
  for (const LibraryTable& table : manifest.libraries)
    add_library(table.name, library_keys(owner, table.layers, request));

  for (const CLibrary& declared : owner.script.c_libraries) {
    Target& member = add({.kind = Target::Kind::CLibrary,
                          .owner = &owner,
                          .name = declared.name,
                          .keys = with_compile_defaults(declared.native, manifest, owner.layers),
                          .inherits = {&native}});
    base::append(member.inherits, native.members);
    // It is compiled as a part of the library, and sees what that sees.
    base::append(member.keys.private_include, native.keys.include);
    base::append(member.keys.private_include, native.keys.private_include);
    member.keys.public_defines = native.keys.public_defines;
    native.members.push_back(&member);
  }
  for (const std::shared_ptr<const Program>& tool : owner.script.tools) {
    const LayerNames layers = layers_for(actions::host_platform(), owner.package().features);
    by_program_[{tool.get(), true}] =
        &add({.kind = Target::Kind::Tool,
              .owner = &owner,
              .name = tool->name,
              .program = tool.get(),
              .keys = with_compile_defaults(tool->layers.at(""), manifest, layers)});
  }
  for (const Program& program : manifest.programs) add_program(owner, program);
  if (owner.is_for_build) return;
  base::append(libraries_, siblings.libraries);
  base::append(programs_, siblings.programs);
}

void TargetGraph::add_program(const ConfiguredPackage& owner, const Program& program) {
  const Package& package = owner.package();
  if (program.kind != ProgramKind::Bin && (!package.is_member || owner.is_for_build)) return;
  Native keys = add_up(package.manifest, program.layers, owner.layers, program.kind == ProgramKind::Plugin);
  if (missing_feature(keys, package) != nullptr) return;
  const Target& target = add({.kind = Target::Kind::Program,
                              .owner = &owner,
                              .name = program.name,
                              .program = &program,
                              .keys = std::move(keys)});
  by_program_[{&program, owner.is_for_build}] = &target;
  by_package_.at({&package, owner.is_for_build}).programs.push_back(&target);
}

// A test is left out with the program that it starts.
void TargetGraph::connect_test(Target& test) {
  if (std::optional<StartedPrograms> started = find_started_programs(test, *this)) {
    test.started = std::move(*started);
    return;
  }
  std::erase(programs_, &test);
  std::erase(by_package_.at({&test.package(), false}).programs, &test);
}

void TargetGraph::add_script_programs(const ConfiguredPackage& owner) {
  Targets& programs = by_package_.at({&owner.package(), owner.is_for_build}).script_programs;
  for (const BuiltProgram& named : owner.script.programs) {
    if (named.foreign != nullptr) {
      const Target& project = targets_of(*named.foreign, true).native();
      by_program_[{named.program, true}] = &add({.kind = Target::Kind::Program,
                                                 .owner = project.owner,
                                                 .name = named.program->name,
                                                 .program = named.program});
    }
    base::append_new(programs, Targets{&target_of(named)});
  }
}

void TargetGraph::add_foreign_needs(const ConfiguredPackage& owner) {
  const Package& package = owner.package();
  Targets& needs = by_package_.at({&package, owner.is_for_build}).foreign_needs;
  for (const Edge& edge : package.dependencies)
    base::append(needs, targets_of(*edge.package, owner.is_for_build).main_libraries());
  if (!package.manifest.foreign) return;
  for (const Edge& edge : package.dev_dependencies) {
    if (!owner.is_for_build) base::append(needs, targets_of(*edge.package).main_libraries());
  }
  for (const Edge& edge : package.build_dependencies) {
    const PackageTargets& tools = targets_of(*edge.package, true);
    base::append(needs,
                 edge.package->manifest.foreign ? tools.libraries : tools.programs_of(ProgramKind::Bin));
  }
}

// It depends on the whole workspace, and not on what is asked for, so that nothing is compiled in two ways.
void TargetGraph::mark_position_independent() {
  Targets loaded;
  Targets given;
  std::unordered_set<const Target*> held;
  for (const Target& target : all_) {
    // A foreign project may put what it uses in a shared library.
    if (target.is_native()) base::append(given, target.siblings->foreign_needs);
    if (target.is_shared()) {
      loaded.push_back(&target);
      for (const Target* library : held_by(target)) held.insert(library);
    }
    // A member's library may be installed, and others may then put it in a shared one.
    if (packages_->is_workspace() && target.kind == Target::Kind::Library && target.package().is_member &&
        !target.owner->is_for_build)
      loaded.push_back(&target);
    if (!target.implies_form && !target.is(ProgramKind::Plugin)) continue;
    base::append(loaded, target.siblings->libraries);
    base::append(loaded, target.siblings->programs);
  }
  given = link_order(given);
  base::append(loaded, given);
  const Targets order = link_order(loaded);
  const std::unordered_set<const Target*> marked(order.begin(), order.end());
  for (Target& target : all_) {
    target.is_position_independent =
        marked.contains(target.kind == Target::Kind::CLibrary ? &target.siblings->native() : &target);
    target.is_given_to_foreign = std::ranges::count(given, &target) > 0;
    target.is_in_shared_library = held.contains(&target);
  }
}

std::string TargetGraph::label_of(const Target& target) const {
  return packages_->is_workspace() || !target.package().is_top() ? target.full_name() : target.name.value;
}

}  // namespace project
