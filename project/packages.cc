#include "project/packages.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "base/filesystem.h"
#include "base/url.h"
#include "project/cycles.h"
#include "project/features.h"
#include "project/foreign.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"
#include "project/manifests.h"
#include "project/workspace.h"

namespace project {
namespace {

// Dev-dependencies are no part of it: one may depend on the package, whose tests are not the package.
void refuse_cycles(const std::deque<Package>& packages) {
  CycleCheck<Package> check("dependencies", "remove one of them, or move what both need into a third package",
                            &Package::name);
  const auto edges_of = [](const Package& package) {
    CycleCheck<Package>::Edges edges;
    for (const std::vector<Edge>* kind : {&package.dependencies, &package.build_dependencies}) {
      for (const Edge& edge : *kind) edges.emplace_back(edge.package, edge.declared->name.span);
    }
    // Such a project is configured once, with its tests.
    for (const Edge& edge : package.dev_dependencies) {
      if (package.manifest.foreign) edges.emplace_back(edge.package, edge.declared->name.span);
    }
    return edges;
  };
  for (const Package& package : packages) check.visit(package, edges_of);
}

// If every name is a member's PACKAGE:NAME, those members. Otherwise none.
PackageList members_in_names(const PackageList& members, const std::vector<std::string>& names) {
  PackageList named;
  for (const std::string& name : names) {
    const auto owner = std::ranges::find_if(
        members, [&](const Package* member) { return name.starts_with(member->name() + ":"); });
    if (owner == members.end()) return {};
    base::append_new(named, PackageList{*owner});
  }
  return named;
}

PackageList choose_members(const PackageList& members, const Request& request) {
  if (PackageList named = members_in_names(members, request.names);
      !named.empty() && request.packages.empty())
    return named;
  std::vector<std::string> known;
  PackageList chosen;
  for (const Package* member : members) {
    known.push_back(member->name());
    if (request.packages.empty() ? request.start.empty() || member->shown == request.start
                                 : std::ranges::count(request.packages, member->name()) > 0)
      chosen.push_back(member);
  }
  for (const std::string& name : request.packages) {
    if (std::ranges::count(known, name) > 0) continue;
    throw base::Error("CLI0001", fmt::format("the workspace has no member '{}'", name),
                      choices_for(name, known, "list its folder in `members` under [workspace]"));
  }
  return chosen;
}

// A build file in a `subdir` often names files above it.
void take_whole_source(Package& package) {
  if (!package.named->subdir) return;
  const std::string& subdir = package.named->subdir->value;
  auto* local = std::get_if<engine::LocalTree>(&package.source);
  std::string& place =
      local != nullptr ? local->source : std::get<engine::ProducedTree>(package.source).from.inner;
  if (place != subdir && !place.ends_with("/" + subdir)) return;  // a link leads there
  const std::string inner = place;
  place.resize(place.size() - std::min(place.size(), subdir.size() + 1));
  package.manifest.foreign->source.value = "./" + subdir;
  if (local == nullptr) return;
  package.shown = base::normal_path(base::join(package.shown, base::relative_to(inner, place)));
  package.folder = place;
}

// It reads manifests in the order in which they were named, whichever arrives first, so that no message and
// no line of the lock depends on timing. When it has to wait for one, its next call goes on from there.
class Resolver {
 public:
  Resolver(Manifest top, const Request& request, Sources& sources, engine::Engine& engine)
      : request_(request), engine_(engine), sources_(sources), manifests_(engine) {
    packages_.all.emplace_back(std::move(top), engine::LocalTree{engine.root()}, engine.root());
  }

  Packages resolve();

 private:
  // The first dependency to name a package.
  struct Requirement {
    SourceRequest wanted;
    const Package* by = nullptr;
    const Dependency* declared = nullptr;
    Sources::Identity identity;
    Package* package = nullptr;
  };

  const Package& top() const { return packages_.top(); }
  void add_members();
  void add_member(Package& member);
  void follow(const Package& package);
  void require(const Package& from, const Dependency& dependency);
  Package read(const Requirement& requirement);
  std::string chain_to(const Package& package) const;
  std::string spelling(const SourceRequest& wanted) const;
  void connect();
  void warn_of_unused_overrides();

  const Request& request_;
  engine::Engine& engine_;
  Sources& sources_;
  DependencyManifests manifests_;
  FeatureResolver features_;
  Packages packages_;
  bool has_members_ = false;
  base::TextMap<Requirement> requirements_;
  std::deque<std::pair<const Package*, const Dependency*>> unrequired_;
  std::deque<Requirement*> unread_;
};

Packages Resolver::resolve() {
  if (!std::exchange(has_members_, true)) add_members();
  while (true) {
    for (const auto& use : features_.take_turned_on()) unrequired_.push_back(use);
    if (!unrequired_.empty()) {
      require(*unrequired_.front().first, *unrequired_.front().second);
      unrequired_.pop_front();
    } else if (!unread_.empty()) {
      Requirement& next = *unread_.front();
      next.package = &packages_.all.emplace_back(read(next));
      unread_.pop_front();
      follow(*next.package);
    } else if (const std::string* name = features_.next_package()) {
      features_.step(*requirements_.at(*name).package);
    } else {
      break;
    }
  }
  connect();
  add_foreign_keys(packages_, request_);
  // What is off even with every feature of every member is no part of the workspace.
  if (request_.features.of_all_members) packages_.has_unread = false;
  refuse_cycles(packages_.all);
  if (!packages_.has_unread) warn_of_unused_overrides();
  return std::move(packages_);
}

void Resolver::add_members() {
  if (top().manifest.has_package) add_member(packages_.all.front());
  for (const Text& folder : member_folders(top().manifest, engine_)) {
    const std::string disk = base::join(engine_.root(), folder.value);
    add_member(
        packages_.all.emplace_back(read_member_manifest(folder.value, top().manifest, engine_, request_),
                                   engine::LocalTree{disk}, disk, folder.value));
    if (engine_.reads().stamp(base::join(disk, lock_name)).type == base::FileType::Absent) continue;
    packages_.warnings.push_back(
        {.code = "PKG0019",
         .message = fmt::format("{} is not used, since a workspace has one lock, at its top",
                                base::join(folder.value, lock_name)),
         .help = "delete it; to keep one of its commits, name that with `rev` in the dependency",
         .span = folder.span,
         .severity = base::Severity::Warning});
  }
  if (packages_.members.empty()) {
    throw base::Error("PKG0017", "the workspace has no members",
                      R"(add members = ["libs/*"] under [workspace], or add a [package])",
                      top().manifest.top_keys.front().span);
  }
  packages_.chosen = choose_members(packages_.members, request_);
  features_.start(packages_.members, packages_.chosen, request_.features);
}

void Resolver::add_member(Package& member) {
  member.is_member = true;
  const auto [other, added] =
      requirements_.try_emplace(member.name(), Requirement{.identity = {member.folder}, .package = &member});
  if (!added) {
    throw base::Error(
        "PKG0017", fmt::format("two members are called '{}'", member.name()),
        fmt::format("rename this one, or the one in {}", other->second.package->manifest_path()),
        member.manifest.name.span);
  }
  packages_.members.push_back(&member);
  follow(member);
}

void Resolver::follow(const Package& package) {
  for (const Dependency* dependency : dependencies_of(package)) {
    if (!dependency->is_optional) unrequired_.emplace_back(&package, dependency);
  }
}

void Resolver::warn_of_unused_overrides() {
  for (const Dependency& chosen : top().manifest.overrides) {
    if (requirements_.contains(chosen.name.value)) continue;
    packages_.warnings.push_back(
        {.code = "PKG0015",
         .message = fmt::format("nothing depends on '{}', so its override has no effect", chosen.name.value),
         .help = "check its spelling, or remove it",
         .span = chosen.name.span,
         .severity = base::Severity::Warning});
  }
}

void Resolver::require(const Package& from, const Dependency& dependency) {
  const std::string& name = dependency.name.value;
  SourceRequest wanted{{name}, &dependency.source, &from};
  for (const Dependency& chosen : top().manifest.overrides) {
    if (chosen.name.value == name) wanted = {{name}, &chosen.source, &top()};
  }
  const Sources::Identity identity = sources_.identity(wanted);
  const auto [place, added] = requirements_.try_emplace(name, wanted, &from, &dependency, identity);
  if (added) {
    unread_.push_back(&place->second);
    engine_.request(sources_.fetch(wanted).node());
  }
  const Requirement& first = place->second;
  if (first.identity == identity) return;
  const bool is_member = first.by == nullptr;
  const std::string chosen = is_member
                                 ? spell_source({.locations = {{actions::as_argument(first.package->shown)}}})
                                 : spelling(first.wanted);
  throw base::Error({.code = "PKG0005",
                     .message = fmt::format("there are two sources for the package '{}'", name),
                     .help = fmt::format("choose one in {}: under [override], add {} = {}", manifest_name,
                                         toml_key(name), chosen),
                     .span = dependency.source.location().span,
                     .notes = {is_member ? name + (packages_.is_workspace() ? " is a member of the workspace"
                                                                            : " is the root package")
                                         : fmt::format("{} -> {} = {}", chain_to(*first.by), name, chosen),
                               fmt::format("{} -> {} = {}", chain_to(from), name, spelling(wanted))}});
}

std::string Resolver::chain_to(const Package& package) const {
  const Package* by = requirements_.at(package.name()).by;
  return by == nullptr ? package.name() : chain_to(*by) + " -> " + package.name();
}

// As the top manifest would say it.
std::string Resolver::spelling(const SourceRequest& wanted) const {
  Source source = *wanted.source;
  for (Text& location : source.locations) {
    if (source.kind != Source::Kind::Path) {
      location.value = base::without_credentials(location.value);
    } else if (const auto real = base::real_path(base::join(wanted.owner->folder, location.value));
               real && !location.value.starts_with('/')) {
      location.value = wanted.owner->is_fetched() ? base::join(wanted.owner->shown, location.value)
                                                  : base::relative_to(engine_.root(), *real);
    }
  }
  return spell_source(source);
}

Package Resolver::read(const Requirement& requirement) {
  const std::string& name = requirement.wanted.key.name;
  const Text& location = requirement.wanted.source->location();
  Package package{.source = sources_.fetch(requirement.wanted).get(),
                  .named = requirement.wanted.source,
                  .declared = &requirement.declared->source,
                  .named_by = requirement.wanted.owner};
  if (const auto* local = std::get_if<engine::LocalTree>(&package.source)) {
    package.folder = local->source;
    package.shown = base::relative_to(engine_.root(), package.folder);
  } else {
    package.shown = base::join(actions::packages_folder, name);
    package.folder = engine_.folders().on_disk(package.shown);
    package.fetched_from = requirement.identity.tree;
  }
  std::optional<Manifest> manifest = manifests_.read(package, *requirement.declared);
  if (!manifest) {
    const Text& place = package.named->subdir.value_or(location);
    const std::optional<BuildSystem> from = requirement.declared->foreign.from;
    throw base::Error("PKG0004",
                      fmt::format("'{}' holds no {}", base::without_credentials(place.value),
                                  from ? build_file(*from) : "tenon.toml, CMakeLists.txt or meson.build"),
                      "name the folder that has one with `subdir`; plain sources go under [native.vendor]",
                      place.span);
  }
  package.manifest = std::move(*manifest);
  if (package.manifest.foreign && package.manifest.foreign->is_implied) take_whole_source(package);
  if (const auto* fetched = std::get_if<engine::ProducedTree>(&package.source))
    engine_.link(package.shown, fetched->from);
  if (package.name() != name && package.manifest.workspace) {
    throw base::Error("PKG0004",
                      fmt::format("'{}' is the top of a workspace, and not the package '{}'",
                                  base::without_credentials(location.value), name),
                      "name the member's folder with `subdir`", requirement.declared->name.span);
  }
  if (package.name() != name) {
    throw base::Error("PKG0004",
                      fmt::format("the package in '{}' is called '{}', not '{}'",
                                  base::without_credentials(location.value), package.name(), name),
                      fmt::format("name the dependency `{}`", package.name()),
                      requirement.declared->name.span);
  }
  return package;
}

void Resolver::connect() {
  const auto edges_for = [&](const std::vector<Dependency>& dependencies) {
    std::vector<Edge> edges;
    for (const Dependency& dependency : dependencies) {
      if (features_.is_on(dependency))
        edges.push_back({requirements_.at(dependency.name.value).package, &dependency});
    }
    packages_.has_unread |= edges.size() < dependencies.size();
    return edges;
  };
  for (Package& package : packages_.all) {
    package.features = features_.features_of(package);
    package.dependencies = edges_for(package.manifest.dependencies);
    package.build_dependencies = edges_for(package.manifest.build_dependencies);
    if (package.is_member) package.dev_dependencies = edges_for(package.manifest.dev_dependencies);
  }
}

}  // namespace

engine::Future<Packages> resolve_packages(Manifest top, const Request& request, Sources& sources,
                                          engine::Engine& engine) {
  const auto resolver = std::make_shared<Resolver>(std::move(top), request, sources, engine);
  return engine.defer({}, [resolver] { return resolver->resolve(); });
}

std::vector<LockChange> save_lock(const Packages& packages, LockState& lock) {
  for (const Package& package : packages.all) {
    if (package.named != nullptr) {
      lock.keep({package.name()}, *package.named, package.manifest.component.version);
      // A temporary override should not lose the commit that was locked before it.
      if (package.named->kind != Source::Kind::Git) lock.keep({package.name()}, *package.declared);
    }
    for (const VendorTree& tree : package.manifest.trees)
      lock.keep({tree.name.value, package.name()}, tree.source);
  }
  if (packages.has_unread) lock.keep_the_rest();
  return lock.save();
}

}  // namespace project
