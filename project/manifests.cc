#include "project/manifests.h"

#include "project/foreign.h"
#include "project/manifest/parse.h"
#include "project/size_limits.h"
#include "project/workspace.h"

namespace project {
namespace {

Manifest read_in_workspace(const std::string& folder, engine::Engine& engine, const Request& request) {
  const std::string file = base::join(folder, manifest_name);
  if (request.draft && request.draft->file == file) return parse_manifest(request.draft->text, file);
  const std::string disk = base::join(engine.root(), folder);
  const std::optional<std::string> text =
      engine.reads().commented_text(base::join(disk, manifest_name), toml_limit);
  if (text || !has_build_file(disk)) return parse_manifest(text.value_or(""), file);
  const auto read = [&](std::string_view name) {
    return engine.reads().text(base::join(disk, name), text_limit);
  };
  const std::string name =
      folder.empty() ? "" : checked_name({std::string(base::basename(folder))}, "a member").value;
  if (std::optional<Manifest> implied = foreign_manifest(read, folder, request.foreign.from, name))
    return std::move(*implied);
  throw base::Error(
      "CLI0001",
      "there is no " + base::join(folder, build_file(request.foreign.from.value_or(BuildSystem::CMake))),
      "leave out --from");
}

}  // namespace

Manifest read_root_manifest(engine::Engine& engine, const Request& request) {
  Manifest top = read_in_workspace("", engine, request);
  inherit(top, top.workspace ? &top : nullptr, "");
  return top;
}

Manifest read_member_manifest(const std::string& folder, const Manifest& top, engine::Engine& engine,
                              const Request& request) {
  Manifest member = read_in_workspace(folder, engine, request);
  refuse_top_settings(member);
  inherit(member, &top, folder);
  return member;
}

std::optional<std::string> DependencyManifests::text_in(const Package& package, const std::string& folder,
                                                        std::string_view name) {
  const std::string path = base::join(folder, name);
  const base::SizeLimit& limit = name == manifest_name ? toml_limit : text_limit;
  const auto* fetched = std::get_if<engine::ProducedTree>(&package.source);
  if (fetched == nullptr)
    return name == manifest_name ? engine_.reads().commented_text(path, limit)
                                 : engine_.reads().text(path, limit);
  engine::Produced file{fetched->from.action, fetched->from.output};
  const engine::SourceTree::Found found = engine_.open(engine::ProducedTree{file})->find(path);
  if (found.type != base::FileType::File) return std::nullopt;
  file.inner = found.path;
  return engine_.read(file, limit);
}

const Manifest* DependencyManifests::workspace_in(const Package& package, const std::string& folder,
                                                  const std::string& shown) {
  const std::pair key(package.fetched_from, folder);
  auto known = tops_.find(key);
  if (known == tops_.end()) {
    const std::string file = base::join(shown, manifest_name);
    const bool counts =
        package.is_fetched() ||
        (engine_.reads().type(base::join(folder, manifest_name)) == base::FileType::File &&
         may_govern(base::join(folder, manifest_name), base::join(package.folder, manifest_name)));
    const std::optional<std::string> text = counts ? text_in(package, folder) : std::nullopt;
    known =
        tops_
            .emplace(key, text && parse_workspace(*text, file) ? std::optional(parse_manifest(*text, file))
                                                               : std::nullopt)
            .first;
  }
  return known->second ? &*known->second : nullptr;
}

std::optional<Manifest> DependencyManifests::read(const Package& package, const Dependency& declared) {
  const auto* fetched = std::get_if<engine::ProducedTree>(&package.source);
  const std::string own = fetched != nullptr ? fetched->from.inner : package.folder;
  const std::optional<std::string> text = declared.foreign.from ? std::nullopt : text_in(package, own);
  if (!text) {
    return foreign_manifest([&](std::string_view name) { return text_in(package, own, name); }, package.shown,
                            declared.foreign.from, declared.name.value);
  }
  Manifest manifest = parse_manifest(*text, package.manifest_path());
  const Manifest* top = manifest.workspace ? &manifest : nullptr;
  std::string folder = own;
  while (top == nullptr && !folder.empty() && folder != "/") {
    folder = std::string(base::parent(folder));
    top = workspace_in(package, folder,
                       fetched != nullptr ? base::join(package.shown, base::relative_to(own, folder))
                                          : base::relative_to(engine_.root(), folder));
    if (top != nullptr && !lists_member(*top->workspace, *base::below(folder, own))) top = nullptr;
  }
  inherit(manifest, top, *base::below(folder, own));
  return manifest;
}

}  // namespace project
