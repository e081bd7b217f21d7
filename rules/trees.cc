#include "rules/trees.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "rules/flags.h"
#include "rules/manifest/keys.h"

namespace rules {
namespace {

void add_names(const Texts& paths, TreeNames& names) {
  for (const Text& path : paths) names.emplace(tree_named_by(path.value));
}

void open(Root& root, engine::TreeSource source, Steps& steps) {
  engine::Engine& engine = steps.engine();
  root.source = std::move(source);
  if (const auto* local = std::get_if<engine::LocalTree>(&root.source)) {
    root.disk = local->source;
    engine.publisher().link(root.path, root.disk);
    steps.show_as(root.path, base::relative_to(engine.root(), root.disk));
  } else {
    engine.link(root.path, std::get<engine::ProducedTree>(root.source).from);
  }
  root.tree = engine.open(root.source);
}

}  // namespace

TreeNames trees_named_by(const Native& native) {
  TreeNames names;
  for (const NativeKey& key : native_keys()) {
    const auto* member = std::get_if<Texts Native::*>(&key.member);
    if (member != nullptr && key.form == NativeKey::Form::Path) add_names(native.**member, names);
  }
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
  add_names(tree_paths_in(profile.flags, actions::FlagsOf::Compile), names);
  add_names(tree_paths_in(profile.link_flags, actions::FlagsOf::Link), names);
  return names;
}

TreeNames trees_named_by(const std::vector<GenerateTable>& generated, const actions::Target& target) {
  TreeNames names;
  for (const GenerateTable& file : generated) {
    if (const std::optional<Text> from = for_target(file.layers, target).from) add_names({*from}, names);
  }
  return names;
}

void bring_trees(const std::vector<TreeRequest>& requests, Sources& sources, Steps& steps) {
  std::vector<Want> wants;
  std::vector<Root*> roots;
  for (const auto& [files, names] : requests) {
    const Package& package = files->package();
    for (const VendorTree& tree : package.manifest.trees) {
      Root& root = files->roots().at(tree.name.value);
      if (root.tree || !names.contains(tree.name.value)) continue;
      wants.push_back({{tree.name.value, package.name()}, &tree.source, &package});
      roots.push_back(&root);
    }
  }
  std::vector<engine::TreeSource> brought = sources.bring(wants);
  for (size_t i = 0; i < roots.size(); ++i) open(*roots[i], std::move(brought[i]), steps);
}

std::string add_outside_tree(PackageFiles& files, const Text& path, Steps& steps) {
  engine::Reads& reads = steps.engine().reads();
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
    if (root.disk == folder) return base::join("@" + name, inner);
  }
  // No tree of a manifest has such a name. It says nothing of the place, so neither do commands.
  const std::string name = fmt::format("+{}", count + 1);
  Root& root = files.roots()[name];
  root = {.name = name,
          .path = fmt::format("{}/{}/{}", actions::trees_folder, files.package().name(), name),
          .label = folder,
          .foreign = true};
  open(root, engine::LocalTree{folder}, steps);
  return base::join("@" + name, inner);
}

}  // namespace rules
