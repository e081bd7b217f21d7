#include "rules/trees.h"

#include <fmt/core.h>

#include "actions/unpack/unpack.h"
#include "actions/verify/verify.h"
#include "rules/manifest/keys.h"

namespace rules {
namespace {

void add_names(const Texts& paths, TreeNames& names) {
  for (const Text& path : paths) names.emplace(tree_named_by(path.value));
}

engine::ActionId add(Steps& steps, engine::Action action, const Root& root, std::string_view verb,
                     const base::Span& declared) {
  action.name = action.kind + " " + root.path;
  action.label = root.label;
  return steps.add(std::move(action), {.verb = verb, .foreign = true, .declared = declared});
}

std::optional<engine::ActionId> request(const VendorTree& tree, const Package& package, Root& root,
                                        Steps& steps) {
  engine::Engine& engine = steps.engine();
  const std::string named =
      tree.path.value.starts_with('/') ? tree.path.value : base::join(package.folder, tree.path.value);
  const std::optional<std::string> real = engine.reads().real_path(named);
  const base::FileType type = real ? engine.reads().stamp(*real).type : base::FileType::Absent;
  if (type == base::FileType::Folder) {
    if (tree.hash)
      throw base::Error("PKG0002", "`hash` is for an archive, and this tree is a folder", "remove it",
                        tree.hash->span);
    root.source = engine::LocalTree{*real};
    root.disk = *real;
    engine.publisher().link(root.path, *real);
    steps.show_as(root.path, base::relative_to(engine.root(), *real));
    return std::nullopt;
  }
  if (type != base::FileType::File) {
    throw base::Error("PKG0002", fmt::format("there is no folder or archive '{}'", tree.path.value),
                      "the path starts at the manifest's folder", tree.path.span);
  }
  engine::Input::Content archive = engine::LocalFile{*real};
  if (tree.hash) {
    archive = engine::Produced{add(steps, actions::verify_action(archive, *parse_hash(tree.hash->value)),
                                   root, "", tree.hash->span)};
  }
  const engine::ActionId unpack =
      add(steps, actions::unpack_action(archive, root.path), root, "Unpacking", tree.path.span);
  root.source = engine::Produced{unpack};
  return unpack;
}

engine::Action generation_action(const PackageFiles& files, const Text& name, const Generation& keys,
                                 const std::string& path) {
  if (keys.from.has_value() == keys.defines.has_value() || (keys.vars && !keys.from)) {
    throw base::Error("PKG0002", fmt::format("'{}' needs either `from` or `defines`", name.value),
                      "`from` copies a template and fills it from `vars`; `defines` writes a header",
                      name.span);
  }
  if (keys.defines) return actions::defines_action(*keys.defines, path);
  if (tree_named_by(keys.from->value) == "gen") {
    throw base::Error("PKG0002", "a template cannot be a generated file",
                      "name a file of the package or of a tree", keys.from->span);
  }
  return actions::template_action(PackageFiles::content(files.file(*keys.from)),
                                  keys.vars.value_or(actions::Values()), path);
}

}  // namespace

TreeNames trees_named_by(const Native& native) {
  TreeNames names;
  for (const NativeKey& key : native_keys()) {
    const auto* member = std::get_if<Texts Native::*>(&key.member);
    if (member != nullptr && key.form == NativeKey::Form::Path) add_names(native.**member, names);
  }
  for (const FileRule& rule : native.files) add_names(rule.match, names);
  return names;
}

TreeNames trees_named_by(const std::vector<Generated>& generated, const actions::Target& target) {
  TreeNames names;
  for (const Generated& file : generated) {
    if (const std::optional<Text> from = for_target(file.layers, target).from) add_names({*from}, names);
  }
  return names;
}

std::vector<engine::ActionId> request_trees(PackageFiles& files, const TreeNames& names, Steps& steps) {
  std::vector<engine::ActionId> goals;
  for (const VendorTree& tree : files.package().manifest.trees) {
    if (!names.contains(tree.name.value)) continue;
    if (const auto goal = request(tree, files.package(), files.roots().at(tree.name.value), steps))
      goals.push_back(*goal);
  }
  return goals;
}

void open_trees(PackageFiles& files, const TreeNames& names, engine::Engine& engine) {
  for (auto& [name, root] : files.roots()) {
    if (root.foreign && !root.tree && names.contains(name)) root.tree = engine.open(root.source);
  }
}

void generate(PackageFiles& files, const actions::Target& target, Steps& steps) {
  Root& gen = files.roots().at("gen");
  engine::AssembledTree tree;
  for (const Generated& file : files.package().manifest.generated) {
    const Generation keys = for_target(file.layers, target);
    // One that has keys only for other targets does not exist for this one.
    if (!keys.from && !keys.defines && !keys.vars && file.layers.size() > 1) continue;
    const Place place{&gen, file.name.value};
    engine::Action action = generation_action(files, file.name, keys, place.path());
    action.name = "generate " + place.path();
    action.label = place.label();
    const engine::ActionId id =
        steps.add(std::move(action), {.verb = "Generating", .declared = keys.from.value_or(file.name).span});
    tree.files.emplace_back(file.name.value, engine::Produced{id});
  }
  gen.source = std::move(tree);
  gen.tree = steps.engine().open(gen.source);
}

}  // namespace rules
