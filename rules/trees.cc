#include "rules/trees.h"

#include <fmt/core.h>

#include "rules/manifest/keys.h"

namespace rules {
namespace {

void add_names(const Texts& paths, TreeNames& names) {
  for (const Text& path : paths) names.emplace(tree_named_by(path.value));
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
  if (native.version_script) add_names({*native.version_script}, names);
  for (const Dylib& dylib : native.dylibs)
    add_names({dylib.file, dylib.import_library.value_or(dylib.file)}, names);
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
  engine::Engine& engine = steps.engine();
  std::vector<engine::TreeSource> brought = sources.bring(wants);
  for (size_t i = 0; i < roots.size(); ++i) {
    Root& root = *roots[i];
    root.source = std::move(brought[i]);
    if (const auto* local = std::get_if<engine::LocalTree>(&root.source)) {
      root.disk = local->source;
      engine.publisher().link(root.path, root.disk);
      steps.show_as(root.path, base::relative_to(engine.root(), root.disk));
    } else {
      engine.link(root.path, std::get<engine::ProducedTree>(root.source).from);
    }
    root.tree = engine.open(root.source);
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
