#include "rules/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "project/manifest/keys.h"
#include "rules/analysis.h"
#include "rules/c/units.h"
#include "rules/language.h"

namespace rules {
namespace {

const Language& require_language(const RootedPath& source, const Text& pattern) {
  if (const Language* language = language_of(source.inner)) return *language;
  std::vector<std::string> endings;
  for (const Language* language : languages()) {
    for (const std::string_view ending : language->endings()) endings.emplace_back(ending);
  }
  throw base::Error("PKG0002", fmt::format("'{}' is in no language that Tenon compiles", source.label()),
                    "sources end in " + base::join_words(endings, " ") + "; headers need no listing",
                    pattern.span);
}

void add_folder(RootedPath folder, std::vector<RootedPath>& path) {
  const auto same = [&](const RootedPath& other) {
    return other.root == folder.root && other.inner == folder.inner;
  };
  if (std::ranges::none_of(path, same)) path.push_back(std::move(folder));
}

// The same file by the name that has no link in it.
RootedPath without_links(const RootedPath& file) {
  return {file.root, file.root->tree->find(file.inner).path};
}

// The files of each pattern, each file once. If `**` reaches a file through a link and the file also has
// another name, the other name wins.
std::vector<std::vector<RootedPath>> sources_of(const PackageFiles& files, const Native& native) {
  const project::Patterns excluded = checked_patterns(files, native.exclude);
  std::vector<std::vector<RootedPath>> sources(native.sources.size());
  std::vector<std::pair<size_t, RootedPath>> linked;
  std::unordered_set<std::string> seen;
  const bool may_repeat = native.sources.size() > 1;
  for (size_t i = 0; i < sources.size(); ++i) {
    for (auto& [source, type] : files.matches(native.sources[i], excluded, is_source)) {
      if (type == base::FileType::Link && base::contains(native.sources[i].value, "**")) {
        linked.emplace_back(i, std::move(source));
      } else if (!may_repeat || seen.insert(source.path()).second) {
        sources[i].push_back(std::move(source));
      }
    }
  }
  if (linked.empty()) return sources;
  for (const std::vector<RootedPath>& some : sources) {
    for (const RootedPath& source : some) seen.insert(without_links(source).path());
  }
  for (auto& [i, source] : linked) {
    if (seen.insert(without_links(source).path()).second) sources[i].push_back(std::move(source));
  }
  for (std::vector<RootedPath>& some : sources) std::ranges::sort(some, {}, &RootedPath::inner);
  return sources;
}

void add_folders(const PackageFiles& files, const Texts& folders, std::vector<RootedPath>& path) {
  for (const Text& text : folders) add_folder(files.include_folder(text), path);
}

void add_sources(SourceInfo& info) {
  const Native& keys = info.target.keys;
  std::vector<std::vector<RootedPath>> matches = sources_of(info.files, keys);
  for (size_t i = 0; i < matches.size(); ++i) {
    for (RootedPath& source : matches[i]) {
      const Language& language = require_language(source, keys.sources[i]);
      if (language.links_by_itself() && info.target.kind == Target::Kind::CLibrary) {
        throw base::Error(
            "PKG0002",
            fmt::format("'{}' is compiled as its library is linked, and so cannot have a `c_library`'s keys",
                        source.label()),
            "name it in `ctx.native`", keys.sources[i].span);
      }
      if (language.imports_by_name()) {
        const std::string pattern = info.files.parse(keys.sources[i]).inner;
        const size_t wildcard = std::min(pattern.find_first_of("*?"), pattern.size());
        add_folder({source.root, std::string(base::parent(pattern.substr(0, wildcard + 1)))},
                   info.import_folders);
      }
      info.sources.push_back({std::move(source), &language});
    }
  }
}

}  // namespace

project::Patterns checked_patterns(const PackageFiles& files, const Texts& patterns) {
  std::vector<RootedPath> places;
  for (const Text& pattern : patterns) {
    const RootedPath& place = places.emplace_back(files.parse(pattern));
    // What lies behind a link that leads out cannot be checked, and is just what needs excluding.
    const std::string fixed = place.inner.substr(0, place.inner.find_first_of("*?"));
    if (!place.root->tree || !place.root->tree->find(fixed).escapes) files.glob(pattern);
  }
  return project::Patterns(places);
}

CompileInfo make_compile_info(const Target& library, const PackageFiles& files) {
  CompileInfo info{.library = &library, .files = &files, .defines = values_of(library.keys.public_defines)};
  const auto names_interfaces = [](const Text& pattern) {
    return actions::is_module_interface(pattern.value);
  };
  if (std::ranges::any_of(library.keys.sources, names_interfaces))
    info.cxx_standard = library.keys.cxx_standard.value_or(Text{standard_for_modules}).value;
  add_folders(files, library.keys.include, info.include_folders);
  for (const RootedPath& folder : info.include_folders)
    PackageFiles::mount(files.is_above(folder) ? RootedPath{&files.own()} : folder, info.mounts);
  return info;
}

SourceInfo make_source_info(const Target& target, const PackageFiles& files,
                            std::vector<const CompileInfo*> visible, const Context& context) {
  SourceInfo info{.target = target,
                  .files = files,
                  .visible = std::move(visible),
                  .sees_host = context.analysis.sees_host(target)};
  add_folders(files, target.keys.include, info.include_path);
  add_folders(files, target.keys.private_include, info.include_path);
  for (const CompileInfo* library : info.visible) {
    for (const RootedPath& folder : library->include_folders) add_folder(folder, info.include_path);
  }
  add_sources(info);
  return info;
}

void add_inherited(SourceInfo& info, const Context& context) {
  info.system = context.analysis.system_libraries(info.target).get();
  for (const Target* sibling : info.target.inherits) {
    for (const RootedPath& folder : context.analysis.sources(*sibling).get().import_folders)
      add_folder(folder, info.import_folders);
    const SystemLibraries& shared = context.analysis.system_libraries(*sibling).get();
    base::append(info.system.compile_flags, shared.compile_flags);
    base::append_new(info.system.folders, shared.folders);
  }
}

std::vector<RootedPath> sources_in(const Language& language, const SourceInfo& info) {
  std::vector<RootedPath> files;
  for (const SourceFile& source : info.sources) {
    if (source.language == &language) files.push_back(source.file);
  }
  return files;
}

base::Span span_of_source(const RootedPath& source, const SourceInfo& info) {
  for (const Text& pattern : info.target.keys.sources) {
    if (info.files.parse(pattern).matches(source)) return pattern.span;
  }
  return info.target.name.span;
}

bool has_sources_in(const Language& language, const Target& target, const Context& context) {
  return std::ranges::count(context.analysis.sources(target).get().sources, &language,
                            &SourceFile::language) > 0 ||
         std::ranges::any_of(target.members, [&](const Target* member) {
           return has_sources_in(language, *member, context);
         });
}

bool names_sources_in(const Language& language, const Context& context, bool (*counts)(const Native& keys)) {
  const auto names_some = [&](const Target* target) {
    return (target->program == nullptr || target->package().is_member) &&
           (counts == nullptr || counts(target->keys)) &&
           std::ranges::any_of(target->keys.sources,
                               [&](const Text& pattern) { return language_of(pattern.value) == &language; });
  };
  return std::ranges::any_of(context.targets.libraries(), names_some) ||
         std::ranges::any_of(context.targets.programs(), names_some);
}

actions::Words import_path(const SourceInfo& info, const Context& context) {
  actions::Words paths{context.bindings_folder()};
  for (const std::vector<RootedPath>* folders : {&info.import_folders, &info.include_path}) {
    for (const RootedPath& folder : *folders) base::append_new(paths, actions::Words{folder.path()});
  }
  return paths;
}

}  // namespace rules
