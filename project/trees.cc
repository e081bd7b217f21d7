#include "project/trees.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "project/flags.h"
#include "project/manifest/keys.h"

namespace project {
namespace {

void add_names(const Texts& paths, TreeNames& names) {
  for (const Text& path : paths) names.emplace(tree_named_by(path.value));
}

}  // namespace

void link_into_out(const Root& root, actions::Registry& registry) {
  engine::Engine& engine = registry.engine();
  if (std::holds_alternative<engine::LocalTree>(root.source)) {
    engine.publisher().link(root.path, root.disk);
    registry.show_as(root.path, base::relative_to(engine.root(), root.disk));
  } else {
    engine.link(root.path, std::get<engine::ProducedTree>(root.source).from);
  }
}

TreeNames trees_named_by(const Native& native) {
  TreeNames names;
  for (const NativeKey& key : native_keys()) {
    const auto* member = std::get_if<Texts Native::*>(&key.member);
    if (member != nullptr && key.form == NativeKey::Form::Path) add_names(native.**member, names);
  }
  add_names(native.command, names);
  add_names(native.link_search, names);
  add_names(native.beside_binary, names);
  for (const Binding& binding : native.bindings) add_names({binding.header}, names);
  if (native.pch) add_names({*native.pch}, names);
  if (native.version_script) add_names({*native.version_script}, names);
  for (const Dylib& dylib : native.dylibs)
    add_names({dylib.file, dylib.import_library.value_or(dylib.file)}, names);
  for (const FileRule& rule : native.files) add_names(rule.match, names);
  for (const auto& [flags, tool] : flag_lists(native)) add_names(tree_paths_in(*flags, tool), names);
  return names;
}

TreeNames trees_named_by(const Profile& profile) {
  TreeNames names;
  for (const Texts* flags : profile.compile_flag_lists())
    add_names(tree_paths_in(*flags, actions::FlagsOf::Compile), names);
  add_names(tree_paths_in(profile.link_flags, actions::FlagsOf::Link), names);
  return names;
}

TreeNames trees_named_by(const std::vector<GenerateTable>& generated, const LayerNames& layers) {
  TreeNames names;
  for (const GenerateTable& file : generated) {
    if (const std::optional<Text> from = add_up(file.layers, layers).from) add_names({*from}, names);
  }
  return names;
}

std::vector<SourceRequest> tree_requests(const Package& package, const TreeNames& names) {
  std::vector<SourceRequest> requests;
  for (const VendorTree& tree : package.manifest.trees) {
    if (names.contains(tree.name.value))
      requests.push_back({{tree.name.value, package.name()}, &tree.source, &package});
  }
  return requests;
}

PackageFiles with_trees(PackageFiles files, const TreeNames& names, Sources& sources,
                        actions::Registry& registry) {
  std::vector<SourceRequest> requests = tree_requests(files.package(), names);
  std::erase_if(requests,
                [&](const SourceRequest& tree) { return files.roots().at(tree.key.name)->tree != nullptr; });
  engine::NodeIds fetches;
  fetches.reserve(requests.size());
  for (const SourceRequest& tree : requests) fetches.push_back(sources.fetch(tree).node());
  registry.engine().require(fetches);
  for (const SourceRequest& tree : requests) {
    files = files.with_open_root(tree.key.name, sources.fetch(tree).get(), registry.engine());
    link_into_out(*files.roots().at(tree.key.name), registry);
  }
  return files;
}

std::string add_outside_tree(PackageFiles& files, const Text& path, actions::Registry& registry) {
  engine::Reads& reads = registry.engine().reads();
  const size_t wildcard = path.value.find_first_of("*?");
  const std::string fixed = wildcard == std::string::npos
                                ? path.value
                                : std::string(base::parent(path.value.substr(0, wildcard + 1)));
  const std::optional<std::string> real = reads.real_path(fixed);
  if (!real)
    throw base::Error("PKG0002", fmt::format("there is no '{}'", fixed), "check the path", path.span);
  const bool is_folder = reads.stamp(*real).type == base::FileType::Folder;
  const std::string folder = is_folder ? *real : std::string(base::parent(*real));
  const std::string inner =
      is_folder ? std::string(*base::below(fixed, path.value)) : std::string(base::basename(*real));
  size_t count = 0;
  for (const auto& [name, root] : files.roots()) {
    if (!name.starts_with('+')) continue;
    ++count;
    if (root->disk == folder) return base::join("@" + name, inner);
  }
  // No tree of a manifest has such a name. It says nothing of the place, so neither do commands.
  const std::string name = fmt::format("+{}", count + 1);
  files = files.with_open_root(
      {.name = name,
       .path = fmt::format("{}/{}/{}", actions::trees_folder, files.package().name(), name),
       .label = folder,
       .source = engine::LocalTree{folder},
       .is_third_party = true},
      registry.engine());
  link_into_out(*files.roots().at(name), registry);
  return base::join("@" + name, inner);
}

}  // namespace project
