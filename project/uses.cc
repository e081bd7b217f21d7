#include "project/uses.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/cycles.h"
#include "project/manifest/parse.h"

namespace project {
namespace {

const Target* library_named(const PackageTargets& package, std::string_view name) {
  if (name == "native") return &package.native();
  for (const Target* library : package.libraries) {
    if (!library->is_native() && library->name.value == name) return library;
  }
  return nullptr;
}

std::vector<std::string> library_names(const PackageTargets& package, const std::string& prefix) {
  std::vector<std::string> names;
  for (const Target* library : package.libraries) {
    if (!library->is_absent_native())
      names.push_back(prefix + (library->is_native() ? "native" : library->name.value));
  }
  return names;
}

// Whether [native] names it in `uses`, however indirectly.
bool is_below_native(const Target& library) {
  const auto named_by = [&](const Target& user) {
    const std::string own = library.package().name() + ":";
    Targets named;
    for (const Text& name : user.keys.uses) {
      if (const Target* used = library_named(*library.siblings,
                                             name.value.substr(name.value.starts_with(own) ? own.size() : 0)))
        named.push_back(used);
    }
    return named;
  };
  return std::ranges::count(breadth_first({&library.siblings->native()}, named_by), &library) > 0;
}

class Connector {
 public:
  Connector(Target& target, const TargetGraph& graph)
      : target_(target), package_(target.package()), graph_(graph) {
    const bool is_tool = target.kind == Target::Kind::Tool;
    edges_ = is_tool ? package_.build_dependencies : package_.dependencies;
    if (target.program != nullptr && target.program->is_run())
      base::append(edges_, package_.dev_dependencies);
  }

  void connect() {
    if (!target_.keys.lists_all_uses) {
      // Nothing says which of a foreign project's headers include those of its dependencies.
      for (const Edge& edge : edges_)
        add(targets_of(edge).main_libraries(), edge.declared->is_public || target_.is_foreign());
      if (target_.kind == Target::Kind::Program ||
          (target_.kind == Target::Kind::Library && !is_below_native(target_)))
        add({&target_.siblings->native()}, true);
    }
    for (const Text& name : target_.keys.uses) add_named(name);
  }

 private:
  const PackageTargets& targets_of(const Edge& edge) const {
    return graph_.targets_of(*edge.package,
                             target_.owner->is_for_build || target_.kind == Target::Kind::Tool);
  }

  void add(const Targets& libraries, bool is_public) {
    for (const Target* library : libraries) {
      if (library == &target_) continue;  // as when the defaults name it
      base::append_new(target_.dependencies, Targets{library});
      if (is_public) base::append_new(target_.exported, Targets{library});
    }
  }

  void add_named(const Text& name) {
    const size_t colon = name.value.find(':');
    const std::string first = name.value.substr(0, colon);
    const auto edge =
        std::ranges::find_if(edges_, [&](const Edge& each) { return each.package->name() == first; });
    const Target* own = colon == std::string::npos ? library_named(*target_.siblings, first) : nullptr;
    if (own != nullptr && (own != &target_ || edge == edges_.end())) return add({own}, true);
    if (edge == edges_.end() && first != package_.name()) return check_absent(name, first);

    const PackageTargets& package = edge == edges_.end() ? *target_.siblings : targets_of(*edge);
    const bool is_public = edge == edges_.end() || edge->declared->is_public;
    if (colon == std::string::npos) return add(package.main_libraries(), is_public);
    const std::string second = name.value.substr(colon + 1);
    const Target* library = library_named(package, second);
    if (library == nullptr && second == first) library = &package.native();
    if (library == nullptr) {
      throw base::Error(
          "PKG0021", fmt::format("the package '{}' has no library '{}'", first, second),
          choices_for(name.value, library_names(package, first + ":"), fmt::format("write \"{}\"", first)),
          name.span);
    }
    add({library}, is_public);
  }

  // An optional dependency that is off is passed over.
  void check_absent(const Text& name, const std::string& dependency) const {
    const auto has_it = [&](const std::vector<Dependency>& table) {
      return std::ranges::any_of(table,
                                 [&](const Dependency& each) { return each.name.value == dependency; });
    };
    const Manifest& manifest = package_.manifest;
    if (has_it(manifest.dependencies)) return;
    std::vector<std::string> known = library_names(*target_.siblings, "");
    std::string meant = dependency;
    for (const Edge& edge : edges_) {
      const std::string& package = edge.package->name();
      known.push_back(package);
      for (const std::string& library : library_names(targets_of(edge), package + ":")) {
        if (library != package + ":" + std::string(base::basename(dependency))) continue;
        meant = known.emplace_back(library);
      }
    }
    std::erase(known, target_.is_native()                     ? "native"
                      : target_.kind == Target::Kind::Library ? target_.name.value
                                                              : "");
    std::string help = choices_for(meant, known, "add a [lib.NAME] of that name, or a dependency");
    const auto is_member = [&](const Package* member) { return member->name() == dependency; };
    if (has_it(manifest.dev_dependencies) || has_it(manifest.build_dependencies)) {
      help = has_it(manifest.dev_dependencies)
                 ? "only tests and benches can use [dev-dependencies]; name it under [dependencies]"
                 : "only a script's tools can use [build-dependencies]; name it under [dependencies] too";
    } else if (const PackageList& members = graph_.packages().members;
               std::ranges::any_of(members, is_member)) {
      help =
          fmt::format("add {} = {{ path = \"{}\" }} under [dependencies] in {}", dependency,
                      base::relative_to(package_.folder, (*std::ranges::find_if(members, is_member))->folder),
                      package_.manifest_path());
    }
    throw base::Error("PKG0021",
                      fmt::format("'{}' is no library or dependency that [{}] of '{}' can use", dependency,
                                  target_.table(), package_.name()),
                      help, name.span);
  }

  Target& target_;
  const Package& package_;
  const TargetGraph& graph_;
  std::vector<Edge> edges_;
};

}  // namespace

void connect_uses(Target& target, const TargetGraph& graph) {
  if (target.kind != Target::Kind::CLibrary) Connector(target, graph).connect();
}

// Packages have no cycle, so one can only lie within a package.
void refuse_library_cycles(const std::deque<Target>& targets) {
  CycleCheck<Target> check(
      "libraries", "take one out of the other's `uses`, or move what both need into a third library",
      [](const Target& library) { return library.is_native() ? "native" : library.name.value; });
  const auto edges_of = [](const Target& library) {
    CycleCheck<Target>::Edges edges;
    for (const Target* used : library.dependencies) {
      if (used->owner != library.owner) continue;
      const auto named =
          std::ranges::find(library.keys.uses, used->is_native() ? "native" : used->name.value, &Text::value);
      edges.emplace_back(used, named != library.keys.uses.end() ? named->span : library.name.span);
    }
    return edges;
  };
  for (const Target& target : targets) {
    if (target.kind == Target::Kind::Library) check.visit(target, edges_of);
  }
}

}  // namespace project
