#include "project/packages.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "actions/paths.h"
#include "base/url.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"
#include "project/size_limits.h"

namespace project {
namespace {

// Dev-dependencies do not count: one may depend on the root, since only the root's tests use it.
void refuse_cycles(const Package& package, PackageList& path, std::unordered_set<const Package*>& done) {
  constexpr size_t deepest = 1000;
  if (done.contains(&package)) return;
  path.push_back(&package);
  for (const Edge& edge : package.dependencies) {
    std::string cycle;
    for (auto at = std::ranges::find(path, edge.package); at != path.end(); ++at)
      cycle += (*at)->name() + " -> ";
    if (!cycle.empty()) {
      throw base::Error("PKG0010", "dependencies form a cycle: " + cycle + edge.package->name(),
                        "remove one of them, or move what both need into a third package",
                        edge.declared->name.span);
    }
    if (path.size() >= deepest) {
      throw base::Error("PKG0010", fmt::format("dependencies go more than {} deep", deepest), "flatten them",
                        edge.declared->name.span);
    }
    refuse_cycles(*edge.package, path, done);
  }
  path.pop_back();
  done.insert(&package);
}

// It reads manifests in the order in which they were named, whichever arrives first, so that no message and
// no line of the lock depends on timing. When it has to wait for one, its next call goes on from there.
class Resolver {
 public:
  Resolver(Manifest manifest, Sources& sources, engine::Engine& engine) : engine_(engine), sources_(sources) {
    Package& top = all_.emplace_back(std::move(manifest), engine::LocalTree{engine.root()}, engine.root());
    requirements_[top.name()] = {.identity = engine.root(), .package = &top};
  }

  Packages resolve();

 private:
  // The first dependency to name a package.
  struct Requirement {
    SourceRequest wanted;
    const Package* by = nullptr;
    const Dependency* declared = nullptr;
    std::string identity;
    Package* package = nullptr;
  };

  const Package& root() const { return all_.front(); }
  void require(const Package& from, const Dependency& dependency);
  Package read(const Requirement& requirement);
  std::string chain_to(const Package& package) const;
  std::string spelling(const SourceRequest& wanted) const;
  void connect();

  engine::Engine& engine_;
  Sources& sources_;
  std::deque<Package> all_;
  size_t followed_ = 0;  // how many of them have had their dependencies required
  base::TextMap<Requirement> requirements_;
  std::deque<Requirement*> unread_;
};

Packages Resolver::resolve() {
  while (followed_ < all_.size() || !unread_.empty()) {
    if (followed_ == all_.size()) {
      Requirement& next = *unread_.front();
      next.package = &all_.emplace_back(read(next));
      unread_.pop_front();
    }
    const Package& package = all_[followed_];
    for (const Dependency& dependency : package.manifest.dependencies) require(package, dependency);
    if (followed_ == 0) {
      for (const Dependency& dependency : package.manifest.dev_dependencies) require(package, dependency);
    }
    ++followed_;
  }
  connect();

  std::vector<base::Diagnostic> warnings;
  for (const Dependency& chosen : root().manifest.overrides) {
    if (requirements_.contains(chosen.name.value)) continue;
    warnings.push_back(
        {.code = "PKG0015",
         .message = fmt::format("nothing depends on '{}', so its override has no effect", chosen.name.value),
         .help = "check its spelling, or remove it",
         .span = chosen.name.span,
         .severity = base::Severity::Warning});
  }
  return {std::move(all_), std::move(warnings)};
}

void Resolver::require(const Package& from, const Dependency& dependency) {
  const std::string& name = dependency.name.value;
  SourceRequest wanted{{name}, &dependency.source, &from};
  for (const Dependency& chosen : root().manifest.overrides) {
    if (chosen.name.value == name) wanted = {{name}, &chosen.source, &root()};
  }
  const std::string identity = sources_.identity(wanted);
  const auto [place, added] = requirements_.try_emplace(name, wanted, &from, &dependency, identity);
  if (added) {
    unread_.push_back(&place->second);
    engine_.request(sources_.fetch(wanted).node());
  }
  const Requirement& first = place->second;
  if (first.identity == identity) return;
  const bool is_root = first.by == nullptr;
  const std::string chosen = is_root ? "{ path = \".\" }" : spelling(first.wanted);
  throw base::Error({.code = "PKG0005",
                     .message = fmt::format("there are two sources for the package '{}'", name),
                     .help = fmt::format("choose one in {}: under [override], add {} = {}", manifest_name,
                                         toml_key(name), chosen),
                     .span = dependency.source.location().span,
                     .notes = {is_root ? name + " is the root package"
                                       : fmt::format("{} -> {} = {}", chain_to(*first.by), name, chosen),
                               fmt::format("{} -> {} = {}", chain_to(from), name, spelling(wanted))}});
}

std::string Resolver::chain_to(const Package& package) const {
  const Package* by = requirements_.at(package.name()).by;
  return by == nullptr ? package.name() : chain_to(*by) + " -> " + package.name();
}

// As the root's manifest would say it.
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
                  .declared = &requirement.declared->source};
  std::optional<std::string> text;
  if (const auto* local = std::get_if<engine::LocalTree>(&package.source)) {
    package.folder = local->source;
    package.shown = base::relative_to(engine_.root(), package.folder);
    text = engine_.reads().text(base::join(package.folder, manifest_name), toml_limit);
  } else {
    engine::Produced file = std::get<engine::ProducedTree>(package.source).from;
    package.shown = base::join(actions::packages_folder, name);
    package.folder = engine_.folders().on_disk(package.shown);
    engine_.link(package.shown, file);
    const auto found = engine_.open(package.source)->find(manifest_name);
    file.inner = base::join(file.inner, found.path);
    if (found.type == base::FileType::File) text = engine_.read(file, toml_limit);
  }
  if (!text) {
    throw base::Error("PKG0004", fmt::format("'{}' holds no {}", location.value, manifest_name),
                      "a dependency is a Tenon package; plain sources go under [native.vendor]",
                      location.span);
  }
  package.manifest = parse_manifest(*text, base::join(package.shown, manifest_name));
  if (package.name() != name) {
    throw base::Error(
        "PKG0004",
        fmt::format("the package in '{}' is called '{}', not '{}'", location.value, package.name(), name),
        fmt::format("name the dependency `{}`", package.name()), requirement.declared->name.span);
  }
  return package;
}

void Resolver::connect() {
  const auto edges_for = [&](const std::vector<Dependency>& dependencies) {
    std::vector<Edge> edges;
    edges.reserve(dependencies.size());
    for (const Dependency& dependency : dependencies)
      edges.push_back({requirements_.at(dependency.name.value).package, &dependency});
    return edges;
  };
  for (Package& package : all_) package.dependencies = edges_for(package.manifest.dependencies);
  all_.front().dev_dependencies = edges_for(root().manifest.dev_dependencies);
  PackageList path;
  std::unordered_set<const Package*> done;
  for (const Package& package : all_) refuse_cycles(package, path, done);
}

}  // namespace

Manifest read_root_manifest(engine::Engine& engine, const std::optional<std::string>& text) {
  const std::string file(manifest_name);
  return parse_manifest(
      text ? *text : engine.reads().text(base::join(engine.root(), file), toml_limit).value_or(""), file);
}

engine::Future<Packages> resolve_packages(Manifest root, Sources& sources, engine::Engine& engine) {
  const auto resolver = std::make_shared<Resolver>(std::move(root), sources, engine);
  return engine.defer({}, [resolver] { return resolver->resolve(); });
}

std::vector<LockChange> save_lock(const Packages& packages, LockState& lock) {
  for (const Package& package : packages.all) {
    if (!package.is_root()) {
      lock.keep({package.name()}, *package.named, package.manifest.version.value_or(Text()).value);
      // A temporary override should not lose the commit that was locked before it.
      if (package.named->kind != Source::Kind::Git) lock.keep({package.name()}, *package.declared);
    }
    for (const VendorTree& tree : package.manifest.trees)
      lock.keep({tree.name.value, package.name()}, tree.source);
  }
  return lock.save();
}

}  // namespace project
