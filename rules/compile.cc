#include "rules/compile.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/paths.h"
#include "project/flags.h"
#include "rules/analysis.h"
#include "rules/bindings.h"
#include "rules/c/language.h"
#include "rules/c/precompiled.h"
#include "rules/language.h"
#include "rules/search_folders.h"
#include "rules/sources.h"

namespace rules {
namespace {

project::ResolvedFlags profile_flags(const Texts& flags, const Context& context) {
  return resolve_flags(context.analysis.files_for_profile(context), flags, actions::FlagsOf::Compile,
                       context.engine());
}

// A member's folder may lie in another package's, which hides it.
bool is_within(const engine::ViewMount& inner, const engine::ViewMount& outer) {
  const auto* one = std::get_if<engine::LocalTree>(&inner.source);
  const auto* other = std::get_if<engine::LocalTree>(&outer.source);
  if (!base::below(outer.path, inner.path)) return false;
  if (base::below(actions::out_folder, inner.path)) return !outer.path.empty();
  return one != nullptr && other != nullptr && one->filter == other->filter;
}

void add_profile_files(const Context& context, engine::ViewSpec& mounts) {
  for (const Texts* flags : context.profile.compile_flag_lists()) {
    for (const project::PathInFlag& path : profile_flags(*flags, context).paths) {
      if (!path.place) continue;
      // A header may include its neighbours.
      const bool is_header = path.found.use == actions::PathUse::Header;
      const std::string& inner = path.place->inner;
      PackageFiles::mount({path.place->root, is_header ? std::string(base::parent(inner)) : inner}, mounts);
    }
  }
}

}  // namespace

void add_mounts(engine::ViewSpec others, engine::ViewSpec& own) {
  // With slashes added, a folder sorts before all that it holds.
  std::ranges::stable_sort(
      others, {}, [](const engine::ViewMount& mount) { return mount.path.empty() ? "" : mount.path + "/"; });
  std::vector<size_t> above;
  for (engine::ViewMount& mount : others) {
    while (!above.empty() && !base::below(own[above.back()].path, mount.path)) above.pop_back();
    if (std::ranges::any_of(above, [&](size_t outer) { return is_within(mount, own[outer]); })) continue;
    above.push_back(own.size());
    own.push_back(std::move(mount));
  }
}

Compiled add_compiles(const SourceInfo& info, const Context& context) {
  Compiled all{.warnings = check_search_folders(info, context)};
  refuse_sources_named_as_modules(info, module_owners_for(info.target));
  if (info.target.keys.pch) check_header(info.files, *info.target.keys.pch);
  if (sources_in(c_language(), info).empty()) {
    for (const project::FileRule& rule : info.target.keys.files) checked_patterns(info.files, rule.match);
  }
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
    base::append(all.searched_archives, compiled.searched_archives);
    all.editor_entries += compiled.editor_entries;
  }
  for (std::optional<Object>& object : objects) {
    if (object) all.objects.push_back(std::move(*object));
  }
  return all;
}

actions::CompileOptions compile_options(const SourceInfo& info, const Context& context,
                                        const actions::Dialect* dialect) {
  const Native& keys = info.target.keys;
  actions::CompileOptions options = context.profile.compile;
  options.position_independent |= info.target.is_position_independent;
  options.flags = profile_flags(context.profile.flags, context).words;
  const bool has_own_flags = dialect != nullptr && !dialect->is_assembly();
  if (has_own_flags)
    base::append(
        options.flags,
        profile_flags(dialect->is_cxx ? context.profile.cxx_flags : context.profile.c_flags, context).words);
  options.sees_host = info.sees_host;
  for (const RootedPath& folder : info.include_path) options.includes.push_back(folder.path());
  for (const CompileInfo* library : info.visible) {
    base::append(options.defines, library->defines);
    base::append(options.flags, library->flags);
  }
  base::append(options.defines, values_of(keys.public_defines));
  base::append(options.defines, values_of(keys.defines));
  base::append(options.flags, info.system.compile_flags);
  base::append(options.flags,
               resolve_flags(info.files, keys.flags, actions::FlagsOf::Compile, context.engine()).words);
  if (has_own_flags)
    base::append(options.flags, resolve_flags(info.files, dialect->is_cxx ? keys.cxx_flags : keys.c_flags,
                                              actions::FlagsOf::Compile, context.engine())
                                    .words);
  return options;
}

engine::ViewSpec sources_seen_by(const SourceInfo& info, const Context& context) {
  const Package& package = info.target.package();
  TreeNames names = trees_named_by(info.target.keys);
  if (info.target.kind != Target::Kind::Tool) names.merge(trees_read_by(info.target.siblings->native()));
  for (const Target* sibling : info.target.inherits) names.merge(trees_named_by(sibling->keys));
  names.emplace("");
  if (!std::get<engine::AssembledTree>(info.files.gen().source).files.empty()) names.emplace("gen");

  engine::ViewSpec own;
  for (const auto& [name, root] : info.files.roots()) {
    if (names.contains(name)) own.push_back({root->path, root->source});
  }
  engine::ViewSpec others;
  for (const CompileInfo* library : info.visible) {
    if (library->library->owner != info.target.owner || library->library->is_foreign())
      base::append(others, library->mounts);
  }
  if (!package.is_top()) add_profile_files(context, others);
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
       .is_third_party = source.root->is_third_party,
       .explainer = explainer,
       .maker = target.maker()});
  return {{std::move(object), engine::Produced{id}}, source};
}

}  // namespace rules
