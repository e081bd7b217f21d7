#include "rules/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/flags.h"
#include "rules/analysis.h"
#include "rules/bindings.h"
#include "rules/language.h"
#include "rules/search_folders.h"
#include "rules/sources.h"

namespace rules {
namespace {

project::ResolvedFlags profile_flags(const Context& context) {
  return resolve_flags(context.analysis.files_for_profile(context), context.profile.flags,
                       actions::FlagsOf::Compile, context.engine());
}

// Adds what other packages show, each folder once.
void add_mounts(engine::ViewSpec others, engine::ViewSpec& own) {
  // With slashes added, a folder sorts right before all that it holds. What is in the root package's
  // folder and not in its out/ is in the package.
  std::ranges::stable_sort(others, {}, [](const engine::ViewMount& mount) { return mount.path + "/"; });
  const bool sees_root =
      std::ranges::any_of(others, [](const engine::ViewMount& mount) { return mount.path.empty(); });
  const size_t first_other = own.size();
  for (engine::ViewMount& mount : others) {
    const bool nested = own.size() > first_other && (!own.back().path.empty() || mount.path.empty()) &&
                        base::below(own.back().path, mount.path);
    const bool in_root = sees_root && !mount.path.empty() && !base::below("out", mount.path);
    if (!nested && !in_root) own.push_back(std::move(mount));
  }
}

void add_profile_files(const Context& context, engine::ViewSpec& mounts) {
  for (const project::PathInFlag& path : profile_flags(context).paths) {
    if (!path.place) continue;
    // A header may include its neighbours.
    const bool is_header = path.found.use == actions::PathUse::Header;
    const std::string& inner = path.place->inner;
    PackageFiles::mount({path.place->root, is_header ? std::string(base::parent(inner)) : inner}, mounts);
  }
}

}  // namespace

Compiled add_compiles(const SourceInfo& info, const Context& context) {
  Compiled all{.warnings = check_search_folders(info, context)};
  refuse_sources_named_as_modules(info);
  std::vector<std::optional<Object>> objects(info.sources.size());
  for (const Language* language : languages()) {
    const std::vector<RootedPath> sources = sources_in(*language, info);
    if (sources.empty()) continue;
    Compiled compiled = language->compile(info, sources, context);
    auto next = compiled.objects.begin();
    for (size_t i = 0; i < objects.size() && next != compiled.objects.end(); ++i) {
      if (info.sources[i].language == language) objects[i] = std::move(*next++);
    }
    all.has_cxx |= compiled.has_cxx;
    base::append(all.runtimes, compiled.runtimes);
    all.editor_entries += compiled.editor_entries;
  }
  for (std::optional<Object>& object : objects) {
    if (object) all.objects.push_back(std::move(*object));
  }
  return all;
}

actions::CompileOptions compile_options(const SourceInfo& info, const Context& context) {
  const Native& keys = info.target.keys;
  actions::CompileOptions options = context.profile.compile;
  options.flags = profile_flags(context).words;
  options.sees_host = info.sees_host;
  for (const RootedPath& folder : info.include_path) options.includes.push_back(folder.path());
  for (const CompileInfo* library : info.visible) base::append(options.defines, library->defines);
  base::append(options.defines, values_of(keys.public_defines));
  base::append(options.defines, values_of(keys.defines));
  base::append(options.flags, info.system.compile_flags);
  base::append(options.flags,
               resolve_flags(info.files, keys.flags, actions::FlagsOf::Compile, context.engine()).words);
  return options;
}

engine::ViewSpec sources_seen_by(const SourceInfo& info, const Context& context) {
  const Package& package = info.target.package();
  TreeNames names = trees_named_by(info.target.keys);
  if (info.target.kind != Target::Kind::Tool)
    names.merge(trees_read_by(context.targets.library_of(package), context.platform));
  names.emplace("");
  if (!std::get<engine::AssembledTree>(info.files.gen().source).files.empty()) names.emplace("gen");

  engine::ViewSpec own;
  for (const auto& [name, root] : info.files.roots()) {
    if (names.contains(name)) own.push_back({root->path, root->source});
  }
  engine::ViewSpec others;
  for (const CompileInfo* library : info.visible) {
    if (&library->library->package() != &package) base::append(others, library->mounts);
  }
  if (!package.is_root()) add_profile_files(context, others);
  add_mounts(std::move(others), own);
  return own;
}

void show_profile_files(const Context& context, engine::ViewSpec& mounts) {
  engine::ViewSpec files;
  add_profile_files(context, files);
  add_mounts(std::move(files), mounts);
}

std::string unit_path(const Target& target, const RootedPath& source) {
  const std::string root =
      source.root->name.empty() ? (source.inner.starts_with('@') ? "@" : "") : "@" + source.root->name + "/";
  return fmt::format("{}/{}{}", target.object_folder(), root, source.inner);
}

Object add_compile(engine::Action action, const RootedPath& source, std::string_view language,
                   const Target& target, const std::shared_ptr<const actions::Explainer>& explainer,
                   const Context& context) {
  std::string object = fmt::format("{}/{}.o", context.objects_folder(), unit_path(target, source));
  action.name = object;
  action.label = source.label();
  action.policy.searches = true;
  const engine::ActionId id = context.registry.add(
      std::move(action),
      {.package = target.kind == Target::Kind::Tool ? target.name.value : target.package().name(),
       .language = language,
       .foreign = source.root->foreign,
       .explainer = explainer,
       .maker = target.maker()});
  return {{std::move(object), engine::Produced{id}}, source};
}

}  // namespace rules
