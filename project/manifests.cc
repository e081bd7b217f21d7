#include "project/manifests.h"

#include "project/manifest/parse.h"
#include "project/size_limits.h"
#include "project/workspace.h"

namespace project {
namespace {

Manifest read_in_workspace(const std::string& folder, engine::Engine& engine, const Request& request) {
  const std::string file = base::join(folder, manifest_name);
  if (request.draft && request.draft->file == file) return parse_manifest(request.draft->text, file);
  return parse_manifest(engine.reads().text(base::join(engine.root(), file), toml_limit).value_or(""), file);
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

std::optional<std::string> DependencyManifests::text_in(const Package& package, const std::string& folder) {
  const std::string path = base::join(folder, manifest_name);
  const auto* fetched = std::get_if<engine::ProducedTree>(&package.source);
  if (fetched == nullptr) return engine_.reads().text(path, toml_limit);
  engine::Produced file{fetched->from.action, fetched->from.output};
  const engine::SourceTree::Found found = engine_.open(engine::ProducedTree{file})->find(path);
  if (found.type != base::FileType::File) return std::nullopt;
  file.inner = found.path;
  return engine_.read(file, toml_limit);
}

const Manifest* DependencyManifests::workspace_in(const Package& package, const std::string& folder,
                                                  const std::string& shown) {
  const std::pair key(package.fetched_from, folder);
  auto known = tops_.find(key);
  if (known == tops_.end()) {
    const std::string file = base::join(shown, manifest_name);
    const bool counts =
        package.is_fetched() ||
        (engine_.reads().stamp(base::join(folder, manifest_name)).type == base::FileType::File &&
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

std::optional<Manifest> DependencyManifests::read(const Package& package) {
  const auto* fetched = std::get_if<engine::ProducedTree>(&package.source);
  const std::string own = fetched != nullptr ? fetched->from.inner : package.folder;
  const std::optional<std::string> text = text_in(package, own);
  if (!text) return std::nullopt;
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
