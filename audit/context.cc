#include "audit/context.h"

#include "base/bytes.h"
#include "base/installation.h"
#include "base/url.h"
#include "rules/lowering.h"

namespace audit {
namespace {

std::string value_of(const std::optional<rules::Text>& text) { return text ? text->value : ""; }

void add_source(const rules::Source& source, const std::string& commit, Origin& origin) {
  const std::string& location = source.location().value;
  if (source.kind == rules::Source::Kind::Path) origin.path = location;
  if (source.kind == rules::Source::Kind::Git) origin.git = base::without_credentials(location);
  if (source.kind == rules::Source::Kind::Url) origin.url = base::without_credentials(location);
  origin.commit = commit;
  for (const rules::Text& patch : source.patches) origin.patches.push_back({patch.value});
}

Origin origin_of(const rules::Package& package, const rules::Root& root, const rules::Pins& pins) {
  const rules::Manifest& manifest = package.manifest;
  if (root.name.empty()) {
    Origin origin{Origin::Kind::Package, package.name(), "", value_of(manifest.version),
                  value_of(manifest.license)};
    if (package.named != nullptr) add_source(*package.named, pins.commit_of({package.name()}), origin);
    return origin;
  }
  for (const rules::VendorTree& tree : manifest.trees) {
    if (tree.name.value != root.name) continue;
    Origin origin{Origin::Kind::Tree, root.name, package.name(), "", value_of(tree.license)};
    add_source(tree.source, pins.commit_of({root.name, package.name()}), origin);
    return origin;
  }
  // Otherwise a script named a folder of this machine.
  return std::holds_alternative<engine::LocalTree>(root.source)
             ? Origin{Origin::Kind::Host, root.disk, package.name()}
             : Origin{Origin::Kind::Generator, "gen", package.name()};
}

Home home_of(const rules::Package& package, const rules::Root& root, const rules::Lowering& lowering) {
  Home home{origin_of(package, root, lowering.pins()), root.path, root.path};
  if (const auto* local = std::get_if<engine::LocalTree>(&root.source)) {
    home.disk = local->source;
    const bool is_absolute = home.origin.kind == Origin::Kind::Host || home.origin.path.starts_with('/');
    const std::string& project = lowering.engine().root();
    home.shown = is_absolute ? home.disk : home.disk == project ? "" : base::relative_to(project, home.disk);
    home.origin.path = home.shown.empty() ? "." : home.shown;
  }
  if (const auto* produced = std::get_if<engine::ProducedTree>(&root.source)) {
    home.maker = static_cast<uint32_t>(produced->from.action);
    home.inner = produced->from.inner;
  }
  if (!root.name.empty()) return home;
  for (const auto* edges : {&package.dependencies, &package.dev_dependencies}) {
    for (const rules::Edge& edge : *edges) home.dependencies.push_back(edge.package->name());
  }
  return home;
}

// For a Home, and for a constant one.
auto texts_of(auto& home) {
  auto& origin = home.origin;
  return std::array{&origin.name, &origin.package, &origin.version, &origin.license,
                    &origin.path, &origin.git,     &origin.url,     &origin.commit,
                    &home.prefix, &home.shown,     &home.disk,      &home.inner};
}

void write(const Home& home, base::Writer& writer) {
  writer.flag(true)
      .choice(home.origin.kind)
      .number(home.maker ? *home.maker + 1 : 0)
      .texts(home.dependencies);
  for (const std::string* text : texts_of(home)) writer.text(*text);
  writer.number(home.origin.patches.size());
  for (const Patch& patch : home.origin.patches) writer.text(patch.path);
}

// A Pascal library is linked for the programs that use it, though nobody asked for it.
std::vector<rules::Artifact> artifacts_of(const engine::Graph& graph, const rules::Plan& plan) {
  std::vector<rules::Artifact> artifacts = plan.artifacts;
  for (const engine::ActionId goal : plan.goals) {
    const engine::Action& action = graph.action(goal);
    if (action.kind != "link") continue;
    const std::string& path = action.outputs.front().publish;
    if (path.ends_with(".so") && std::ranges::count(artifacts, path, &rules::Artifact::path) == 0)
      artifacts.push_back({.kind = "shared-library", .name = action.label, .path = path, .action = goal});
  }
  return artifacts;
}

}  // namespace

void annotate(const rules::Lowering& lowering, const rules::Request& request, const rules::Plan& plan) {
  base::Writer writer;
  writer.text(base::version()).text(request.profile).text(request.target.name());
  for (const bool root_package : {true, false}) {
    for (const rules::PackageFiles& files : lowering.files()) {
      if (files.package().is_root() != root_package) continue;
      for (const auto& [name, root] : files.roots()) {
        if (root.tree) write(home_of(files.package(), root, lowering), writer);
      }
    }
  }
  const std::vector<rules::Artifact> artifacts = artifacts_of(lowering.engine().graph(), plan);
  writer.flag(false).number(artifacts.size());
  std::vector<engine::Product> products;
  for (const rules::Artifact& artifact : artifacts) {
    writer.text(artifact.path).text(artifact.kind).text(artifact.name);
    products.push_back({artifact.path, artifact.action});
  }
  lowering.engine().annotate(writer.bytes(), std::move(products));
}

Context context_of(const engine::Journal& journal) {
  if (journal.context.empty()) return {};
  base::Reader reader(journal.context);
  const auto text = [&] { return std::string(reader.text()); };
  Context context{text(), text(), text()};
  while (reader.flag()) {
    Home& home = context.homes.emplace_back();
    home.origin.kind = reader.choice(Origin::Kind::Host);
    if (const size_t maker = reader.index(journal.entries.size() + 1); maker > 0) home.maker = maker - 1;
    home.dependencies = reader.texts();
    for (std::string* member : texts_of(home)) *member = text();
    home.origin.patches.resize(reader.count());
    for (Patch& patch : home.origin.patches) patch.path = text();
  }
  for (size_t left = reader.count(); left > 0; --left) {
    Context::Artifact& artifact = context.artifacts[text()];
    artifact = {text(), text()};
  }
  return context;
}

}  // namespace audit
