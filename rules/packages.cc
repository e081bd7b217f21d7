#include "rules/packages.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "actions/paths.h"
#include "base/url.h"
#include "rules/manifest/parse.h"
#include "rules/manifest/source.h"
#include "rules/size_limits.h"

namespace rules {
namespace {

// Dev-dependencies are no part of it: one may depend on the root, whose tests are not the root.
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

}  // namespace

Packages::Packages(Steps& steps, Sources& sources, const std::optional<std::string>& text)
    : engine_(steps.engine()), sources_(sources) {
  const std::string& folder = engine_.root();
  const std::string file(manifest_name);
  Package& top = all_.emplace_back(
      parse_manifest(text ? *text : engine_.reads().text(base::join(folder, file), toml_limit).value_or(""),
                     file),
      engine::LocalTree{folder}, folder);
  claims_[top.name()] = {.identity = folder, .package = &top};
  for (size_t next = 0; next < all_.size();) {
    std::vector<Want> wants;
    for (; next < all_.size(); ++next) {
      for (const Dependency& dependency : all_[next].manifest.dependencies)
        claim(all_[next], dependency, wants);
      if (next > 0) continue;
      for (const Dependency& dependency : top.manifest.dev_dependencies) claim(top, dependency, wants);
    }
    std::vector<engine::TreeSource> brought = sources.bring(wants);
    for (size_t i = 0; i < wants.size(); ++i) read(claims_.at(wants[i].key.name), std::move(brought[i]));
  }
  connect();
  for (const Dependency& chosen : top.manifest.overrides) {
    if (claims_.contains(chosen.name.value)) continue;
    warnings_.push_back(
        {.code = "PKG0015",
         .message = fmt::format("nothing depends on '{}', so its override has no effect", chosen.name.value),
         .help = "check its spelling, or remove it",
         .span = chosen.name.span,
         .severity = base::Severity::Warning});
  }
}

void Packages::claim(const Package& from, const Dependency& dependency, std::vector<Want>& wants) {
  const std::string& name = dependency.name.value;
  Want want{{name}, &dependency.source, &from};
  for (const Dependency& chosen : root().manifest.overrides) {
    if (chosen.name.value == name) want = {{name}, &chosen.source, &root()};
  }
  const std::string identity = sources_.identity(want);
  const auto [place, added] = claims_.try_emplace(name, want, &from, &dependency, identity);
  if (added) wants.push_back(want);
  const Claim& first = place->second;
  if (first.identity == identity) return;
  const bool is_root = first.by == nullptr;
  const std::string chosen = is_root ? "{ path = \".\" }" : spelling(first.want);
  throw base::Error({.code = "PKG0005",
                     .message = fmt::format("there are two sources for the package '{}'", name),
                     .help = fmt::format("choose one in {}: under [override], add {} = {}", manifest_name,
                                         toml_key(name), chosen),
                     .span = dependency.source.location().span,
                     .notes = {is_root ? name + " is the root package"
                                       : fmt::format("{} -> {} = {}", chain_to(*first.by), name, chosen),
                               fmt::format("{} -> {} = {}", chain_to(from), name, spelling(want))}});
}

std::string Packages::chain_to(const Package& package) const {
  const Package* by = claims_.at(package.name()).by;
  return by == nullptr ? package.name() : chain_to(*by) + " -> " + package.name();
}

// As the root's manifest would say it.
std::string Packages::spelling(const Want& want) const {
  Source source = *want.source;
  for (Text& location : source.locations) {
    if (source.kind != Source::Kind::Path) {
      location.value = base::without_credentials(location.value);
    } else if (const auto real = base::real_path(base::join(want.owner->folder, location.value));
               real && !location.value.starts_with('/')) {
      location.value = want.owner->is_fetched() ? base::join(want.owner->shown, location.value)
                                                : base::relative_to(engine_.root(), *real);
    }
  }
  return spell_source(source);
}

void Packages::read(Claim& claim, engine::TreeSource source) {
  const std::string& name = claim.want.key.name;
  const Text& location = claim.want.source->location();
  Package& package = all_.emplace_back();
  package.source = std::move(source);
  package.named = claim.want.source;
  claim.package = &package;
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
        fmt::format("name the dependency `{}`", package.name()), claim.declared->name.span);
  }
}

void Packages::connect() {
  const auto edges_for = [&](const std::vector<Dependency>& dependencies) {
    std::vector<Edge> edges;
    edges.reserve(dependencies.size());
    for (const Dependency& dependency : dependencies)
      edges.push_back({claims_.at(dependency.name.value).package, &dependency});
    return edges;
  };
  for (Package& package : all_) package.dependencies = edges_for(package.manifest.dependencies);
  all_.front().dev_dependencies = edges_for(root().manifest.dev_dependencies);
  PackageList path;
  std::unordered_set<const Package*> done;
  for (const Package& package : all_) refuse_cycles(package, path, done);
}

std::vector<Move> Packages::save_lock() {
  Pins& pins = sources_.pins();
  for (const Package& package : all_) {
    const Want& want = claims_.at(package.name()).want;
    if (!package.is_root())
      pins.keep(want.key, *want.source, package.manifest.version.value_or(Text()).value);
    // An override for a while should not cost the commit that was locked before it.
    if (!package.is_root() && want.source->kind != Source::Kind::Git)
      pins.keep(want.key, claims_.at(package.name()).declared->source);
    for (const VendorTree& tree : package.manifest.trees)
      pins.keep({tree.name.value, package.name()}, tree.source);
  }
  return pins.save();
}

}  // namespace rules
