#include "audit/build_info.h"

#include <fmt/core.h>

#include <set>

#include "actions/kinds.h"
#include "actions/link/strip.h"
#include "actions/paths.h"
#include "audit/version.h"
#include "base/bytes.h"
#include "base/installation.h"
#include "base/url.h"
#include "project/plan.h"
#include "project/project.h"
#include "project/repository.h"

namespace audit {
namespace {

// What an earlier release wrote in another layout is not read.
constexpr std::string_view layout = "build info 3";

// Only what `keys` has takes the place of what the origin has.
void add_keys(const project::ComponentKeys& keys, const project::Package& written_in, Origin& origin) {
  for (const auto& [given, own] :
       {std::pair(&keys.version, &origin.version), std::pair(&keys.license, &origin.license),
        std::pair(&keys.purl, &origin.purl), std::pair(&keys.cpe, &origin.cpe),
        std::pair(&keys.supplier, &origin.supplier)}) {
    if (!given->empty()) *own = *given;
  }
  if (!keys.license_files) return;
  origin.license_files = project::values_of(*keys.license_files);
  origin.declared_in = written_in.shown;
}

void add_source(const project::Source& source, const project::Package& written_in, const std::string& commit,
                bool is_folder, Origin& origin) {
  add_keys(source.component, written_in, origin);
  const std::string& location = source.location().value;
  if (source.kind == project::Source::Kind::Path) origin.path = location;
  if (source.kind == project::Source::Kind::Git) origin.git = base::without_credentials(location);
  if (source.kind == project::Source::Kind::Url) origin.url = base::without_credentials(location);
  origin.commit = commit;
  if (origin.version.empty() && !is_folder)
    origin.version = version_in(source.kind != project::Source::Kind::Git ? location
                                : source.pin == "tag"                     ? source.revision
                                                                          : "");
  for (const project::Text& patch : source.patches) origin.patches.push_back({patch.value});
}

Origin origin_of(const project::Package& package, const project::Root& root, const project::LockState& lock) {
  const project::Manifest& manifest = package.manifest;
  const bool is_folder = std::holds_alternative<engine::LocalTree>(root.source);
  if (root.name.empty()) {
    Origin origin{.kind = Origin::Kind::Package,
                  .name = package.name(),
                  .is_member = package.is_member || package.is_top()};
    add_keys(manifest.component, package, origin);
    if (package.named != nullptr)
      add_source(*package.named, *package.named_by, lock.commit_of({package.name()}), is_folder, origin);
    return origin;
  }
  for (const project::VendorTree& tree : manifest.trees) {
    if (tree.name.value != root.name) continue;
    Origin origin{Origin::Kind::Tree, root.name, package.name()};
    add_source(tree.source, package, lock.commit_of({root.name, package.name()}), is_folder, origin);
    return origin;
  }
  // Otherwise a script named a folder of this machine.
  return is_folder ? Origin{Origin::Kind::Host, root.disk, package.name()}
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
  source_root.origin.folder = source_root.shown.empty() ? "." : source_root.shown;
  if (!root.name.empty()) return source_root;
  for (const auto* edges : {&package.dependencies, &package.dev_dependencies, &package.build_dependencies}) {
    for (const project::Edge& edge : *edges) source_root.dependencies.push_back(edge.package->name());
  }
  return source_root;
}

// A tree of a declared toolchain.
SourceRoot source_root_of(const engine::ViewMount& tree, project::Project& project) {
  SourceRoot source_root = source_root_of(
      project.packages().get().top(),
      {.name = std::string(base::basename(tree.path)), .path = tree.path, .source = tree.source}, project);
  source_root.origin.kind = Origin::Kind::Toolchain;
  source_root.origin.package.clear();
  return source_root;
}

// Each file of symbols that lies beside its binary.
std::vector<project::Artifact> symbols_of(const std::vector<project::Artifact>& binaries,
                                          const engine::Graph& graph) {
  std::vector<project::Artifact> files;
  for (const project::Artifact& binary : binaries) {
    const engine::Action& link = graph.action(binary.action);
    for (const engine::Output& output : link.outputs) {
      if (actions::product_of(link.kind) == actions::Product::Binary && &output != link.outputs.data() &&
          is_split_symbols(output.publish))
        files.push_back({.kind = "symbols",
                         .name = output.name,
                         .path = output.publish,
                         .action = binary.action,
                         .package = binary.package});
    }
  }
  return files;
}

void write_manifests_and_scripts(const std::string& work_tree, engine::Engine& engine, base::Writer& writer) {
  base::FileStates files = engine.reads().all().whole;
  for (const auto& [file, digest] : engine.reads().all().commented) files.push_back(file);
  std::set<std::string> paths;
  for (const base::FileState* file : files) {
    const bool is_wanted =
        base::basename(file->path) == project::manifest_name || file->path.ends_with(".star");
    if (is_wanted && file->stamp.type == base::FileType::File && !work_tree.empty() &&
        base::below(work_tree, file->path))
      paths.emplace(file->path);
  }
  writer.number(paths.size());
  for (const std::string& path : paths)
    writer.text(*base::below(work_tree, path))
        .text(base::Digest::of(base::read_file(path).value_or("")).hex());
}

// For one that may be constant.
auto texts_of(auto& source_root) {
  auto& origin = source_root.origin;
  return std::array{&origin.name,        &origin.package,    &origin.version,   &origin.license,
                    &origin.path,        &origin.git,        &origin.url,       &origin.commit,
                    &source_root.prefix, &source_root.shown, &source_root.disk, &source_root.inner,
                    &origin.purl,        &origin.cpe,        &origin.supplier,  &origin.folder,
                    &origin.declared_in};
}

void write(const SourceRoot& source_root, base::Writer& writer) {
  writer.flag(true)
      .choice(source_root.origin.kind)
      .number(source_root.maker ? *source_root.maker + 1 : 0)
      .texts(source_root.dependencies);
  for (const std::string* text : texts_of(source_root)) writer.text(*text);
  const std::optional<std::vector<std::string>>& texts = source_root.origin.license_files;
  writer.flag(source_root.origin.is_member)
      .flag(texts.has_value())
      .texts(texts.value_or(std::vector<std::string>()));
  writer.number(source_root.origin.patches.size());
  for (const Patch& patch : source_root.origin.patches) writer.text(patch.path);
}

}  // namespace

bool is_split_symbols(std::string_view path) {
  return actions::is_symbols_name(path) && !base::contains(path, fmt::format("/{}/", actions::audit_folder));
}

void annotate(project::Project& project, const project::Plan& plan) {
  base::Writer writer;
  engine::Engine& engine = project.registry().engine();
  const std::optional<project::Repository> repository =
      project::find_repository(engine.root(), engine.reads());
  writer.text(layout)
      .text(base::version())
      .text(project.request().profile)
      .text(project.request().platform.name());
  writer.text(repository ? project::head_commit(*repository, engine.reads()) : "")
      .text(repository ? base::relative_to(engine.root(), repository->work_tree) : "");
  write_manifests_and_scripts(repository ? repository->work_tree : "", engine, writer);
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
  for (const engine::ViewMount& tree : project.toolchain().trees)
    write(source_root_of(tree, project), writer);
  for (const project::PlannedProject& foreign : plan.projects) {
    for (const auto& [name, folder] : foreign.folders)
      write({{Origin::Kind::Generator, name, foreign.package->name()}, folder, folder}, writer);
  }
  std::vector<project::Artifact> artifacts = plan.artifacts;
  for (const project::Artifact& inner : plan.inner_artifacts) {
    if (std::ranges::count(artifacts, inner.path, &project::Artifact::path) == 0) artifacts.push_back(inner);
  }
  std::erase_if(artifacts, [](const project::Artifact& artifact) { return !artifact.is_audited; });
  base::append(artifacts, symbols_of(artifacts, engine.graph()));
  writer.flag(false).number(artifacts.size());
  std::vector<engine::Product> products;
  for (const project::Artifact& artifact : artifacts) {
    writer.text(artifact.path).text(artifact.kind).text(artifact.name).text(artifact.package);
    products.push_back({artifact.path, artifact.action});
  }
  engine.annotate(writer.bytes(), std::move(products));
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
  if (text() != layout) return {};
  BuildInfo context{text(), text(), text(), text(), text()};
  for (size_t left = reader.count(); left > 0; --left) {
    std::string& digest = context.manifests_and_scripts[text()];
    digest = text();
  }
  while (reader.flag()) {
    SourceRoot& source_root = context.source_roots.emplace_back();
    source_root.origin.kind = reader.choice(Origin::Kind::Host);
    if (const size_t maker = reader.index(journal.entries.size() + 1); maker > 0)
      source_root.maker = maker - 1;
    source_root.dependencies = reader.texts();
    for (std::string* member : texts_of(source_root)) *member = text();
    source_root.origin.is_member = reader.flag();
    const bool lies_in_project = source_root.origin.is_member && !source_root.shown.starts_with("../");
    source_root.origin.depth =
        base::split(lies_in_project ? source_root.shown : source_root.inner, "/").size();
    const bool names_texts = reader.flag();
    if (std::vector<std::string> texts = reader.texts(); names_texts)
      source_root.origin.license_files = std::move(texts);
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
