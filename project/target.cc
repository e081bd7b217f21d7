#include "project/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace project {
namespace {

void add_in_link_order(const Target* target, bool with_shared, std::unordered_set<const Target*>& seen,
                       Targets& order) {
  if ((!with_shared && target->is_shared()) || !seen.insert(target).second) return;
  for (const Target* dependency : target->dependencies)
    add_in_link_order(dependency, with_shared, seen, order);
  order.push_back(target);
}

Targets in_link_order(const Targets& targets, bool with_shared) {
  Targets order;
  std::unordered_set<const Target*> seen;
  for (const Target* target : targets) add_in_link_order(target, with_shared, seen, order);
  return order;
}

}  // namespace

Targets breadth_first(const Targets& start, const std::function<Targets(const Target&)>& next_of) {
  Targets all;
  std::unordered_set<const Target*> seen;
  const auto add = [&](const Targets& more) {
    for (const Target* target : more) {
      if (seen.insert(target).second) all.push_back(target);
    }
  };
  add(start);
  // NOLINTNEXTLINE(modernize-loop-convert): it grows
  for (size_t next = 0; next < all.size(); ++next) add(next_of(*all[next]));
  return all;
}

Targets PackageTargets::main_libraries() const {
  if (native().owner->has_native || libraries.size() == 1) return {&native()};
  return {libraries.begin() + 1, libraries.end()};
}

Targets PackageTargets::programs_of(ProgramKind kind) const {
  Targets some = programs;
  std::erase_if(some, [&](const Target* program) { return !program->is(kind); });
  return some;
}

std::string Target::full_name() const {
  return package().name() + ":" + (is_native() ? "native" : name.value);
}

std::string Target::table() const {
  if (program != nullptr) return fmt::format("{}.{}", traits_of(program->kind).table, name.value);
  return kind == Kind::Library && !is_native() ? "lib." + name.value : "native";
}

std::string Target::object_folder() const {
  return base::join(package().name(), kind == Kind::CLibrary ? "library." + name.value : table());
}

std::string Target::maker() const {
  if (kind == Kind::Tool || owner->is_for_build) return {};
  return maker_of_table(package().is_top() ? "" : package().name(), table());
}

Targets link_order(const Targets& targets) { return in_link_order(targets, true); }

Targets held_by(const Target& shared) { return in_link_order(shared.dependencies, false); }

Targets with_script_programs(const Targets& targets) {
  return breadth_first(targets, [](const Target& target) {
    Targets next = target.dependencies;
    base::append(next, target.siblings->foreign_needs);
    base::append(next, target.siblings->script_programs);
    for (const Target* program : target.siblings->script_programs) {
      if (program->kind == Target::Kind::Program)
        base::append(next, program->siblings->programs_of(ProgramKind::Plugin));
    }
    return next;
  });
}

Targets with_exported(const Targets& libraries) {
  return breadth_first(libraries, [](const Target& library) { return library.exported; });
}

bool reads_generated_files(const Target& target) {
  const Native& keys = target.keys;
  return std::ranges::any_of(
      std::array{&keys.sources, &keys.archives, &keys.data, &keys.command}, [](const Texts* paths) {
        return std::ranges::any_of(*paths,
                                   [](const Text& path) { return tree_named_by(path.value) == "gen"; });
      });
}

bool may_be_installed(const Target& library) {
  return !library.keys.include.empty() || !library.keys.headers.empty() ||
         library.siblings->programs_of(ProgramKind::Bin).empty();
}

TreeNames trees_read_by(const Target& target) {
  TreeNames names = trees_named_by(target.keys);
  names.merge(trees_named_by(target.package().manifest.generated, target.owner->layers));
  for (const InstalledFiles& entry : target.package().is_member
                                         ? std::span(target.package().manifest.installed)
                                         : std::span<const InstalledFiles>())
    names.emplace(tree_named_by(entry.from.value));
  // Any of them may stand in for a download.
  for (const VendorTree& tree : target.package().manifest.trees) {
    if (target.is_foreign()) names.insert(tree.name.value);
  }
  names.insert(target.owner->script.trees.begin(), target.owner->script.trees.end());
  return names;
}

std::string maker_of_table(std::string_view package, std::string_view table) {
  if (package.empty()) return std::string(table);
  return table == "native" ? fmt::format("package {}", package) : fmt::format("{}:{}", package, table);
}

}  // namespace project
