#include "audit/target_diagram.h"

#include <algorithm>

#include "actions/compile/headers.h"
#include "base/glob.h"
#include "project/sources/lock.h"

namespace audit {
namespace {

using project::Target;
using project::Targets;
using Uses = std::vector<std::pair<const Target*, std::string>>;  // each with the kind of its edge

// A package that is built for this machine too is drawn once.
const Target* as_drawn(const Target* target, const project::TargetGraph& graph) {
  if (!target->owner->is_for_build) return target;
  const auto is_twin = [&](const Target* other) {
    return &other->package() == &target->package() && other->table() == target->table();
  };
  const Targets& others = target->program != nullptr ? graph.programs() : graph.libraries();
  const auto twin = std::ranges::find_if(others, is_twin);
  return twin == others.end() ? target : *twin;
}

Uses uses_of(const Target& target, const project::TargetGraph& graph) {
  Uses uses;
  const auto add = [&](const Target* used, const std::string& kind) {
    if (!used->is_placeholder()) base::append_new(uses, Uses{{as_drawn(used, graph), kind}});
  };
  if (!target.is_command()) {
    for (const Target* library : target.dependencies) add(library, "");
  }
  for (const auto& [name, program] : target.started) add(program, "starts");
  for (const Target* program : target.siblings->script_programs) {
    const bool may_read_its_products =
        program->kind == Target::Kind::Program && program != &target && reads_generated_files(target);
    if (program->owner != target.owner || may_read_its_products) add(program, "build");
    if (program->kind != Target::Kind::Tool) continue;
    for (const Target* library : program->dependencies) add(library, "build");
  }
  for (const auto& [name, root] : target.owner->files.roots()) {
    if (!name.starts_with(project::dependency_root_prefix)) continue;
    const project::Package& read =
        *direct_dependency(target.package(), name.substr(project::dependency_root_prefix.size()));
    const bool is_for_build =
        target.owner->is_for_build || find_among(target.package().dependencies, read.name()) == nullptr;
    for (const Target* library : graph.targets_of(read, is_for_build).libraries) add(library, "build");
  }
  return uses;
}

template <class NextOf>
Diagram draw(const project::TargetGraph& graph, const Targets& tops, const NextOf& next_of) {
  Diagram diagram;
  std::map<const Target*, size_t> numbers;
  Targets found;
  const auto number_of = [&](const Target* target) {
    const auto [place, added] = numbers.try_emplace(target, found.size());
    if (added) found.push_back(target);
    return place->second;
  };
  for (const Target* top : tops) {
    if (!top->is_placeholder()) base::append_new(diagram.tops, std::vector{number_of(top)});
  }
  while (diagram.nodes.size() < found.size()) {
    const Target& target = *found[diagram.nodes.size()];
    const std::string_view kind = target.program != nullptr ? traits_of(target.program->kind).artifact
                                  : target.is_shared()      ? "shared-library"
                                                            : "library";
    Diagram::Node& node = diagram.nodes.emplace_back(std::string(kind), graph.label_of(target));
    for (const auto& [next, edge] : next_of(target)) node.needs.push_back({number_of(next), edge});
  }
  return diagram;
}

Targets all_targets(const project::TargetGraph& graph) {
  Targets all;
  for (const project::ConfiguredPackage& owner : graph.configured()) {
    const project::PackageTargets& targets = graph.targets_of(owner.package(), owner.is_for_build);
    base::append(all, targets.libraries);
    if (owner.package().is_member || owner.is_for_build) base::append(all, targets.programs);
  }
  std::erase_if(all, [&](const Target* target) { return as_drawn(target, graph) != target; });
  return all;
}

// How the package's manifest would name the file, if it can.
std::optional<std::string> spelling_in(const project::ConfiguredPackage& owner, const std::string& file) {
  const project::Package& package = owner.package();
  for (const project::VendorTree& tree : package.manifest.trees) {
    const std::string& place = tree.source.location().value;
    const std::optional<std::string> folder =
        base::real_path(place.starts_with('/') ? place : base::join(package.folder, place));
    if (const auto inner = folder ? base::below(*folder, file) : std::nullopt)
      return base::join("@" + tree.name.value, *inner);
  }
  const std::optional<std::string_view> inner = base::below(package.folder, file);
  if (!inner || owner.files.own().tree->find(*inner).visibility == sandbox::Visibility::Hidden)
    return std::nullopt;
  return std::string(*inner);
}

bool names(const project::Texts& patterns, const std::string& file) {
  return std::ranges::any_of(patterns, [&](const project::Text& pattern) {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(pattern.value);
    return path && base::path_matches(path->str(), file);
  });
}

bool compiles(const Target& target, const std::string& file) {
  const project::Native& keys = target.keys;
  return (names(keys.sources, file) && !names(keys.exclude, file)) || names(keys.archives, file) ||
         std::ranges::any_of(target.members, [&](const Target* member) { return compiles(*member, file); });
}

bool runs_with(const Target& target, const std::string& file) {
  return names(target.keys.data, file) || names(target.keys.command, file);
}

}  // namespace

Diagram diagram_of(const project::TargetGraph& graph, const Targets& tops) {
  return draw(graph, tops, [&](const Target& target) { return uses_of(target, graph); });
}

Diagram diagram_of_users(const project::TargetGraph& graph, const Targets& used) {
  std::map<const Target*, Uses> users;
  for (const Target* user : all_targets(graph)) {
    if (user->is_placeholder()) continue;
    for (const auto& [target, kind] : uses_of(*user, graph)) users[target].emplace_back(user, kind);
  }
  // One that uses another of them is drawn below that.
  const auto uses_another = [&](const Target* target) {
    return std::ranges::any_of(used, [&](const Target* other) {
      return other != target && std::ranges::count(target->dependencies, other) > 0 &&
             !other->is_placeholder() && !target->is_command();
    });
  };
  Targets tops = used;
  std::erase_if(tops, uses_another);
  return draw(graph, tops, [&](const Target& target) { return users[&target]; });
}

Targets targets_with_file(const project::TargetGraph& graph, const std::string& file) {
  Targets all = all_targets(graph);
  const std::string& top = graph.top().package().folder;
  if (file == base::join(top, project::manifest_name) || file == base::join(top, project::lock_name))
    return all;
  Targets found;
  for (const project::ConfiguredPackage& owner : graph.configured()) {
    const std::optional<std::string> spelt = spelling_in(owner, file);
    if (!spelt) continue;
    Targets own = all;
    std::erase_if(own, [&](const Target* target) { return target->owner != &owner; });
    // Any source of the package may include a header, and its script may read any file.
    const auto names_it = [&](const Target* target) {
      return compiles(*target, *spelt) || runs_with(*target, *spelt);
    };
    const auto compiles_it = [&](const Target* target) { return compiles(*target, *spelt); };
    const bool is_for_all = actions::is_header(*spelt) ||
                            (owner.script.count() > 0 && std::ranges::none_of(own, compiles_it)) ||
                            std::ranges::none_of(own, names_it);
    if (!is_for_all) std::erase_if(own, std::not_fn(names_it));
    base::append(found, own);
  }
  return found;
}

}  // namespace audit
