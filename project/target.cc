#include "project/target.h"

#include <fmt/core.h>

#include <unordered_set>

#include "project/manifest/keys.h"

namespace project {
namespace {

void add_in_link_order(const Target* target, std::unordered_set<const Target*>& seen, Targets& order) {
  if (!seen.insert(target).second) return;
  for (const Target* dependency : target->dependencies) add_in_link_order(dependency, seen, order);
  order.push_back(target);
}

}  // namespace

std::string Target::table() const {
  return program == nullptr ? "native" : fmt::format("{}.{}", traits_of(program->kind).table, name.value);
}

std::string Target::object_folder() const {
  return base::join(package().name(), kind == Kind::CLibrary ? "library." + name.value : table());
}

std::string Target::maker() const {
  if (kind == Kind::Tool) return {};
  return package().is_root() ? table() : "package " + package().name();
}

Targets link_order(const Targets& targets) {
  Targets order;
  std::unordered_set<const Target*> seen;
  for (const Target* target : targets) add_in_link_order(target, seen, order);
  return order;
}

TreeNames trees_read_by(const Target& target, const actions::Platform& platform) {
  TreeNames names = trees_named_by(target.keys);
  names.merge(trees_named_by(target.package().manifest.generated, platform));
  names.insert(target.owner->script.trees.begin(), target.owner->script.trees.end());
  return names;
}

TargetGraph::TargetGraph(const Packages& packages, std::deque<ConfiguredPackage> configured,
                         const actions::Platform& platform)
    : configured_(std::move(configured)) {
  for (const ConfiguredPackage& owner : configured_) {
    const Package& package = owner.files.package();
    Target& library =
        all_.emplace_back(Target{.owner = &owner, .name = package.manifest.name, .keys = owner.keys});
    libraries_.push_back(by_package_[&package] = &library);
  }
  for (const Package& package : packages.all) {
    Target& library = *by_package_.at(&package);
    connect(library, package.dependencies);
    add_script_targets(library);
  }
  for (const Program& program : packages.root().manifest.programs) add_program(program, platform);
}

void TargetGraph::connect(Target& target, const std::vector<Edge>& edges) const {
  for (const Edge& edge : edges) target.dependencies.push_back(&library_of(*edge.package));
  for (const Package* package : visible_through(edges)) {
    if (package != &target.package()) target.visible.push_back(&library_of(*package));
  }
}

void TargetGraph::add_script_targets(Target& library) {
  for (const CLibrary& declared : library.owner->script.c_libraries) {
    Target& member = all_.emplace_back(Target{.kind = Target::Kind::CLibrary,
                                              .owner = library.owner,
                                              .name = declared.name,
                                              .keys = declared.native,
                                              .visible = library.visible,
                                              .inherits = {&library}});
    base::append(member.inherits, library.members);
    // It is compiled as a part of the library, and sees what that sees.
    base::append(member.keys.private_include, library.keys.include);
    base::append(member.keys.private_include, library.keys.private_include);
    member.keys.public_defines = library.keys.public_defines;
    library.members.push_back(&member);
  }
  for (const std::shared_ptr<const Program>& shared : library.owner->script.tools) {
    const Program& tool = *shared;
    by_program_[&tool] = &all_.emplace_back(Target{.kind = Target::Kind::Tool,
                                                   .owner = library.owner,
                                                   .name = tool.name,
                                                   .program = &tool,
                                                   .keys = tool.layers.at("")});
  }
}

// A program uses its package's library as a dependent would.
void TargetGraph::add_program(const Program& program, const actions::Platform& platform) {
  const Target& library = root_library();
  Target& target = all_.emplace_back(
      Target{.kind = Target::Kind::Program,
             .owner = library.owner,
             .name = program.name,
             .program = &program,
             .keys = for_target(program.layers, platform, program.kind == ProgramKind::Plugin),
             .visible = {&library},
             .inherits = {&library}});
  base::append(target.inherits, library.members);
  std::vector<Edge> edges = library.package().dependencies;
  if (program.is_run()) base::append(edges, library.package().dev_dependencies);
  connect(target, edges);
  target.dependencies.push_back(&library);
  programs_.push_back(by_program_[&program] = &target);
}

}  // namespace project
