#include "audit/build_info.h"

#include "base/bytes.h"
#include "base/installation.h"
#include "base/url.h"
#include "project/plan.h"
#include "project/project.h"

namespace audit {
namespace {

std::string value_of(const std::optional<project::Text>& text) { return text ? text->value : ""; }

void add_source(const project::Source& source, const std::string& commit, Origin& origin) {
  const std::string& location = source.location().value;
  if (source.kind == project::Source::Kind::Path) origin.path = location;
  if (source.kind == project::Source::Kind::Git) origin.git = base::without_credentials(location);
  if (source.kind == project::Source::Kind::Url) origin.url = base::without_credentials(location);
  origin.commit = commit;
  for (const project::Text& patch : source.patches) origin.patches.push_back({patch.value});
}

Origin origin_of(const project::Package& package, const project::Root& root, const project::LockState& lock) {
  const project::Manifest& manifest = package.manifest;
  if (root.name.empty()) {
    Origin origin{Origin::Kind::Package, package.name(), "", value_of(manifest.version),
                  value_of(manifest.license)};
    if (package.named != nullptr) add_source(*package.named, lock.commit_of({package.name()}), origin);
    return origin;
  }
  for (const project::VendorTree& tree : manifest.trees) {
    if (tree.name.value != root.name) continue;
    Origin origin{Origin::Kind::Tree, root.name, package.name(), "", value_of(tree.license)};
    add_source(tree.source, lock.commit_of({root.name, package.name()}), origin);
    return origin;
  }
  // Otherwise a script named a folder of this machine.
  return std::holds_alternative<engine::LocalTree>(root.source)
             ? Origin{Origin::Kind::Host, root.disk, package.name()}
             : Origin{Origin::Kind::Generator, "gen", package.name()};
}

SourceRoot source_root_of(const project::Package& package, const project::Root& root,
                          project::Project& project) {
  SourceRoot source_root{origin_of(package, root, project.sources().lock()), root.path, root.path};
  if (const auto* local = std::get_if<engine::LocalTree>(&root.source)) {
    source_root.disk = local->source;
    const bool is_absolute =
        source_root.origin.kind == Origin::Kind::Host || source_root.origin.path.starts_with('/');
    const std::string& top = project.registry().engine().root();
    source_root.shown = is_absolute               ? source_root.disk
                        : source_root.disk == top ? ""
                                                  : base::relative_to(top, source_root.disk);
    source_root.origin.path = source_root.shown.empty() ? "." : source_root.shown;
  }
  if (const auto* produced = std::get_if<engine::ProducedTree>(&root.source)) {
    source_root.maker = static_cast<uint32_t>(produced->from.action);
    source_root.inner = produced->from.inner;
  }
  if (!root.name.empty()) return source_root;
  for (const auto* edges : {&package.dependencies, &package.dev_dependencies, &package.build_dependencies}) {
    for (const project::Edge& edge : *edges) source_root.dependencies.push_back(edge.package->name());
  }
  return source_root;
}

// For a Home, and for a constant one.
auto texts_of(auto& source_root) {
  auto& origin = source_root.origin;
  return std::array{&origin.name,        &origin.package,    &origin.version,   &origin.license,
                    &origin.path,        &origin.git,        &origin.url,       &origin.commit,
                    &source_root.prefix, &source_root.shown, &source_root.disk, &source_root.inner};
}

void write(const SourceRoot& source_root, base::Writer& writer) {
  writer.flag(true)
      .choice(source_root.origin.kind)
      .number(source_root.maker ? *source_root.maker + 1 : 0)
      .texts(source_root.dependencies);
  for (const std::string* text : texts_of(source_root)) writer.text(*text);
  writer.number(source_root.origin.patches.size());
  for (const Patch& patch : source_root.origin.patches) writer.text(patch.path);
}

}  // namespace

void annotate(project::Project& project, const project::Plan& plan) {
  base::Writer writer;
  writer.text(base::version()).text(project.request().profile).text(project.request().platform.name());
  for (const project::PackageFiles& files : plan.files) {
    for (const auto& [name, root] : files.roots()) {
      if (!root->tree || name.starts_with(project::dependency_root_prefix)) continue;
      SourceRoot source_root = source_root_of(files.package(), *root, project);
      const auto foreign =
          std::ranges::find(plan.projects, &files.package(), &project::PlannedProject::package);
      if (name.empty() && foreign != plan.projects.end() && source_root.origin.version.empty())
        source_root.origin.version = foreign->version;
      write(source_root, writer);
    }
  }
  for (const project::PlannedProject& foreign : plan.projects) {
    for (const auto& [name, folder] : foreign.folders)
      write({{Origin::Kind::Generator, name, foreign.package->name()}, folder, folder}, writer);
  }
  std::vector<project::Artifact> artifacts = plan.artifacts;
  for (const project::Artifact& inner : plan.inner_artifacts) {
    if (std::ranges::count(artifacts, inner.path, &project::Artifact::path) == 0) artifacts.push_back(inner);
  }
  std::erase_if(artifacts, [](const project::Artifact& artifact) { return !artifact.is_audited; });
  writer.flag(false).number(artifacts.size());
  std::vector<engine::Product> products;
  for (const project::Artifact& artifact : artifacts) {
    writer.text(artifact.path).text(artifact.kind).text(artifact.name).text(artifact.package);
    products.push_back({artifact.path, artifact.action});
  }
  project.registry().engine().annotate(writer.bytes(), std::move(products));
}

base::Digest digest_at(const engine::Journal& journal, uint32_t entry, std::string_view path) {
  const std::vector<engine::Journal::Made> outputs = journal.links(entry).outputs;
  const auto found = std::ranges::find(outputs, path, &engine::Journal::Made::published);
  return (found != outputs.end() ? *found : outputs.at(0)).digest;
}

BuildInfo build_info_of(const engine::Journal& journal) {
  if (journal.context.empty()) return {};
  base::Reader reader(journal.context);
  const auto text = [&] { return std::string(reader.text()); };
  BuildInfo context{text(), text(), text()};
  while (reader.flag()) {
    SourceRoot& source_root = context.source_roots.emplace_back();
    source_root.origin.kind = reader.choice(Origin::Kind::Host);
    if (const size_t maker = reader.index(journal.entries.size() + 1); maker > 0)
      source_root.maker = maker - 1;
    source_root.dependencies = reader.texts();
    for (std::string* member : texts_of(source_root)) *member = text();
    source_root.origin.patches.resize(reader.count());
    for (Patch& patch : source_root.origin.patches) patch.path = text();
  }
  for (size_t left = reader.count(); left > 0; --left) {
    BuildInfo::Artifact& artifact = context.artifacts[text()];
    artifact = {text(), text(), text()};
  }
  return context;
}

}  // namespace audit
