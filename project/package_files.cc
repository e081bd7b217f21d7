#include "project/package_files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "actions/paths.h"
#include "base/glob.h"
#include "project/size_limits.h"
#include "sandbox/out_mark.h"

namespace project {
namespace {

using base::FileType;
using Found = engine::SourceTree::Found;

[[noreturn]] void refuse(const Text& text, std::string_view problem, const std::string& help) {
  throw base::Error("PKG0002", fmt::format("'{}' {}", text.value, problem), help, text.span);
}

constexpr const char* outside_help =
    "name what lies outside under [dependencies], or as a tree: NAME = { path = \"...\" } under "
    "[native.vendor]";

template <class Visit>
void for_each_layer(const Manifest& manifest, const Visit& visit) {
  const auto add = [&](const Layered<Native>& layers) {
    for (const auto& [name, native] : layers) visit(native);
  };
  std::ranges::for_each(manifest.defaults, add);
  add(manifest.native);
  for (const LibraryTable& library : manifest.libraries) add(library.layers);
  for (const Program& program : manifest.programs) add(program.layers);
}

// 2 for "../..", and 0 for a path that is anything else.
size_t levels_up(std::string_view path) {
  const std::vector<std::string> names = base::split(path, "/");
  return !path.starts_with('/') && std::ranges::count(names, "..") == std::ssize(names) ? names.size() : 0;
}

// As commands name it. A package whose headers are found from above needs the folders above it.
std::string path_of(const Package& package) {
  if (package.is_member || package.is_top()) return package.shown;
  bool looks_above = false;
  for_each_layer(package.manifest, [&](const Native& native) {
    for (const Texts* folders : {&native.include, &native.private_include})
      looks_above |=
          std::ranges::any_of(*folders, [](const Text& folder) { return levels_up(folder.value) > 0; });
  });
  const std::string path = base::join(actions::packages_folder, package.name());
  return looks_above ? base::join(path + "@", package.manifest.folder_in_workspace) : path;
}

// The patterns of the package's own files that its manifest has, for any platform.
std::vector<std::string> patterns_in(const Manifest& manifest) {
  std::vector<std::string> patterns;
  for_each_layer(manifest, [&](const Native& native) {
    Texts named;
    for (const Texts* texts :
         {&native.sources, &native.headers, &native.archives, &native.data, &native.command})
      base::append(named, *texts);
    for (const Dylib& dylib : native.dylibs)
      named.insert(named.end(), {dylib.file, dylib.import_library.value_or(dylib.file)});
    for (const Text& text : named)
      patterns.push_back(base::RelativePath::parse(text.value).value_or(base::RelativePath()).str());
  });
  for (const VendorTree& tree : manifest.trees) {
    // A URL may hold a password.
    if (tree.source.kind != Source::Kind::Path) continue;
    if (const auto path = base::RelativePath::parse(tree.source.location().value))
      patterns.push_back(base::join(path->str(), "**"));
  }
  return patterns;
}

engine::TreeSource files_of(const Package& package, const engine::Engine& engine) {
  sandbox::Filter filter{.hides_dot_names = true,
                         .marker = std::string(manifest_name),
                         .exclude = values_of(package.manifest.exclude),
                         .include = values_of(package.manifest.include),
                         .holes = own_folders_in(package.folder, engine),
                         .named = patterns_in(package.manifest)};
  filter.holes.emplace_back("compile_commands.json");
  if (package.manifest.foreign) {
    // Its build files name what they please.
    filter.hides_dot_names = false;
    filter.marker = sandbox::out_mark;
    filter.exclude.emplace_back(repository_pattern);
  }
  if (const auto* fetched = std::get_if<engine::ProducedTree>(&package.source)) {
    filter.root = fetched->from.inner;
    return engine::ProducedTree{fetched->from, std::make_shared<const sandbox::Filter>(std::move(filter))};
  }
  return engine::LocalTree{package.folder, std::make_shared<const sandbox::Filter>(std::move(filter))};
}

engine::TreeSource part_of(engine::TreeSource source, const Found& found) {
  if (auto* local = std::get_if<engine::LocalTree>(&source)) {
    local->source = base::join(local->source, found.path);
    local->inner = found.path;
    local->visibility = found.visibility;
  }
  if (auto* produced = std::get_if<engine::ProducedTree>(&source)) {
    produced->from.inner = base::join(produced->from.inner, found.path);
    produced->visibility = found.visibility;
  }
  if (auto* assembled = std::get_if<engine::AssembledTree>(&source)) assembled->inner = found.path;
  return source;
}

}  // namespace

bool RootedPath::matches(const RootedPath& file) const {
  return root == file.root && base::path_matches(inner, file.inner);
}

std::string RootedPath::spelling() const {
  if (!root->name.empty()) return base::join("@" + root->name, inner);
  return inner.empty() ? "." : inner.starts_with('@') ? "./" + inner : inner;
}

Patterns::Patterns(const std::vector<RootedPath>& patterns) {
  for (const RootedPath& pattern : patterns) {
    if (base::has_wildcard(pattern.inner)) {
      wild_.push_back(pattern);
    } else {
      plain_.emplace(pattern.root, pattern.inner);
    }
  }
}

bool Patterns::match(const RootedPath& file) const {
  return (!plain_.empty() && plain_.contains({file.root, file.inner})) ||
         std::ranges::any_of(wild_, [&](const RootedPath& pattern) { return pattern.matches(file); });
}

std::vector<std::string> own_folders_in(const std::string& folder, const engine::Engine& engine) {
  std::vector<std::string> folders{std::string(actions::out_folder)};
  for (const std::string& own : {engine.cache_folder(), engine.folders().out}) {
    if (const auto inside = base::below(folder, own)) folders.emplace_back(*inside);
  }
  return folders;
}

void require_readable(const RootedPath& folder, const Text& text) {
  if (access(folder.disk().c_str(), R_OK | X_OK) == 0 || errno != EACCES) return;
  throw base::Error("PKG0002",
                    fmt::format("the folder '{}' cannot be read: permission denied", folder.label()),
                    "change its permissions", text.span);
}

std::string read_text(engine::Engine& engine, const RootedPath& file) {
  const engine::Input::Content content = PackageFiles::content(file);
  if (const auto* local = std::get_if<engine::LocalFile>(&content))
    return engine.reads().text(local->path, text_limit).value_or("");
  return engine.read(std::get<engine::Produced>(content), text_limit);
}

std::string_view tree_named_by(std::string_view path) {
  return path.starts_with('@') ? base::pop_name(path).substr(1) : "";
}

PackageFiles::PackageFiles(const Package& package, engine::Engine& engine, const std::string& gen_path)
    : package_(&package) {
  Root own{.path = path_of(package),
           .label = package.shown,
           .disk = package.folder,
           .source = files_of(package, engine),
           .is_third_party = package.is_fetched()};
  own.tree = engine.open(own.source);
  std::string_view path = own.path;
  std::string_view disk = own.disk;
  std::string label = own.label;
  for (size_t left = base::split(package.manifest.folder_in_workspace, "/").size(); left > 0; --left) {
    path = base::parent(path);
    disk = base::parent(disk);
    above_.push_back(std::make_shared<const Root>(
        Root{"..", std::string(path), label += "/..",
             package.is_member ? std::string(disk) : engine.folders().on_disk(path), engine::AssembledTree{},
             own.is_third_party}));
  }
  roots_[""] = std::make_shared<const Root>(std::move(own));
  const auto add = [&](const std::string& name, const std::string& path, bool is_third_party) {
    roots_[name] = std::make_shared<const Root>(Root{name, path, "@" + name, engine.folders().on_disk(path),
                                                     engine::AssembledTree{}, is_third_party});
  };
  add("gen", gen_path, package.is_fetched());
  for (const VendorTree& tree : package.manifest.trees) {
    add(tree.name.value, fmt::format("{}/{}/{}", actions::trees_folder, package.name(), tree.name.value),
        true);
  }
}

PackageFiles PackageFiles::with_open_root(const std::string& name, engine::TreeSource source,
                                          engine::Engine& engine) const {
  const Root& closed = *roots_.at(name);
  return with_open_root(
      {name, closed.path, closed.label, closed.disk, std::move(source), closed.is_third_party}, engine);
}

PackageFiles PackageFiles::with_open_root(Root root, engine::Engine& engine) const {
  if (const auto* local = std::get_if<engine::LocalTree>(&root.source)) root.disk = local->source;
  root.tree = engine.open(root.source);
  PackageFiles files = *this;
  std::shared_ptr<const Root>& place = files.roots_[root.name];
  place = std::make_shared<const Root>(std::move(root));
  return files;
}

RootedPath PackageFiles::parse(const Text& text) const {
  std::string_view path = text.value;
  const std::string_view name = tree_named_by(path);
  const auto root = roots_.find(name);
  if (root == roots_.end()) {
    std::vector<std::string> names;
    names.reserve(roots_.size());
    for (const auto& [known, unused] : roots_) names.push_back(known);
    const std::optional<std::string> meant = base::nearest(name, {names.begin() + 1, names.end()});
    refuse(text, fmt::format("starts in a tree '{}' that the package does not have", name),
           meant
               ? fmt::format("did you mean `@{}`?", *meant)
               : fmt::format("declare it under [native.vendor]; a file whose name starts with @ is \"./{}\"",
                             text.value));
  }
  if (!name.empty()) path.remove_prefix(std::min(path.find_first_not_of('/', name.size() + 1), path.size()));
  const std::optional<base::RelativePath> inner = base::RelativePath::parse(path);
  if (!inner) refuse(text, name.empty() ? "leaves the package" : "leaves its tree", outside_help);
  return {root->second.get(), inner->str()};
}

Found PackageFiles::require_reachable(const RootedPath& place, const Text& text) const {
  Found found = place.root->tree->find(place.inner);
  if (found.escapes) {
    throw base::Error("PKG0002",
                      fmt::format("'{}' leaves {} through a link", place.label(),
                                  place.root->name.empty() ? "the package" : "its tree"),
                      outside_help, text.span);
  }
  if (found.visibility != sandbox::Visibility::Hidden) return found;
  if (base::type_of(base::join(package_->folder, found.path)) == FileType::Absent) return found;
  const base::Diagnostic why =
      why_hidden(found.path, base::below(found.path, place.inner) ? place.inner : found.path);
  refuse(text, "is not part of the package: " + why.message, why.help);
}

RootedPath PackageFiles::folder(const Text& text) const {
  RootedPath place = parse(text);
  if (base::has_wildcard(place.inner))
    refuse(text, "is a pattern, where a folder belongs", "name each folder");
  if (!place.root->tree) return place;
  const Found found = require_reachable(place, text);
  if (found.type == FileType::File)
    refuse(text, "is a file, where a folder belongs", "name the folder that holds it");
  // A folder of the package may come later; one of an archive never will.
  if (found.type == FileType::Absent && !place.root->name.empty() &&
      std::holds_alternative<engine::ProducedTree>(place.root->source)) {
    refuse(text, "is not in its tree",
           fmt::format("look in {}; an archive's single top folder is dropped", place.root->path));
  }
  return place;
}

RootedPath PackageFiles::include_folder(const Text& text) const {
  const size_t levels = levels_up(text.value);
  return levels > 0 && levels <= above_.size() ? RootedPath{above_[levels - 1].get()} : folder(text);
}

bool PackageFiles::is_above(const RootedPath& folder) const {
  return std::ranges::any_of(above_, [&](const auto& root) { return root.get() == folder.root; });
}

RootedPath PackageFiles::file(const Text& text) const {
  if (base::has_wildcard(text.value)) refuse(text, "is a pattern, where one file belongs", "name the file");
  return glob(text).at(0);
}

void PackageFiles::refuse_unsearched(const RootedPath& folder, const Text& pattern) const {
  try {
    require_reachable(folder, {folder.spelling(), pattern.span});
    require_readable(folder, pattern);
  } catch (const base::Error& error) {
    base::Diagnostic diagnostic = error.diagnostic();
    diagnostic.notes.push_back(fmt::format("'{}' might match files in it", pattern.value));
    if (folder.root->name.empty()) {
      diagnostic.help +=
          fmt::format("; to do without it, add \"{}\" to `exclude` under [package]", folder.inner);
    } else {
      diagnostic.help += fmt::format("; to do without its sources, add \"{}/**\" to `exclude` beside them",
                                     folder.spelling());
    }
    throw base::Error(diagnostic);
  }
}

std::vector<RootedPath> PackageFiles::glob(const Text& pattern, Names names) const {
  std::vector<RootedPath> files;
  for (auto& [file, type] : matches(pattern, Patterns({}), nullptr, names)) files.push_back(std::move(file));
  return files;
}

std::vector<std::pair<RootedPath, FileType>> PackageFiles::matches(const Text& pattern,
                                                                   const Patterns& excluded,
                                                                   IsSource is_source, Names names) const {
  const RootedPath place = parse(pattern);
  std::vector<std::pair<RootedPath, FileType>> files;
  if (!place.root->tree) return files;
  std::vector<std::string> unsearched;
  const auto is_excluded = [&](const std::string& path) { return excluded.match({place.root, path}); };
  bool matches_any = false;
  for (base::FolderEntry& match : place.root->tree->glob(place.inner, &unsearched, is_excluded, names)) {
    RootedPath file{place.root, std::move(match.name)};
    const FileType type = match.type == FileType::File ? match.type : require_reachable(file, pattern).type;
    if (type == FileType::Absent && is_source != nullptr && is_source(file.inner) && !excluded.match(file)) {
      throw base::Error("PKG0002", fmt::format("the source '{}' is a link to nothing", file.label()),
                        "mend or remove the link, or add it to `exclude`", pattern.span);
    }
    if (type != FileType::File) continue;
    matches_any = true;
    if (!excluded.match(file)) files.emplace_back(std::move(file), match.type);
  }
  for (const std::string& folder : unsearched) {
    if (!is_excluded(folder) && !is_excluded(base::join(folder, "**/*")))
      refuse_unsearched({place.root, folder}, pattern);
  }
  if (matches_any) return files;

  const size_t wildcard = place.inner.find_first_of("*?");
  const bool literal = wildcard == std::string::npos;
  const RootedPath fixed{
      place.root, literal ? place.inner : std::string(base::parent(place.inner.substr(0, wildcard + 1)))};
  const Found found = require_reachable(fixed, pattern);
  std::string help = fmt::format("paths start at {}; `*` stays within a folder, and `**/` crosses folders",
                                 place.root->name.empty() ? "the manifest's folder" : place.root->path);
  if (found.type == FileType::Absent && !literal)
    help = fmt::format("there is no folder '{}'; {}", fixed.label(), help);
  if (found.type == FileType::Folder && literal)
    help = fmt::format("it is a folder: name its files, as in \"{}\"", base::join(pattern.value, "**"));
  if (base::contains(pattern.value, "\\")) help = "separate folders with `/`";
  if (pattern.value.find_first_of("{[") != std::string::npos)
    help = "patterns know only `*`, `?` and `**`; list each alternative";
  refuse(pattern, "matches no file", help);
}

engine::Input::Content PackageFiles::content(const RootedPath& file) {
  const std::string inner = file.root->tree->find(file.inner).path;
  const engine::TreeSource& source = file.root->source;
  if (const auto* local = std::get_if<engine::LocalTree>(&source))
    return engine::LocalFile{base::join(local->source, inner)};
  if (const auto* produced = std::get_if<engine::ProducedTree>(&source)) {
    return engine::Produced{produced->from.action, produced->from.output,
                            base::join(produced->from.inner, inner)};
  }
  const auto& files = std::get<engine::AssembledTree>(source).files;
  return std::ranges::lower_bound(files, inner, {},
                                  [](const auto& made) -> const std::string& { return made.first; })
      ->second;
}

void PackageFiles::mount(const RootedPath& place, engine::ViewSpec& mounts) {
  if (!place.root->tree) return;
  const Found found = place.root->tree->find(place.inner);
  if (found.type == FileType::Absent) return;
  const engine::TreeSource source = part_of(place.root->source, found);
  mounts.push_back({place.path(), source});
  // If it is a link, and a folder above it is mounted too, the link must lead somewhere.
  if (found.path != place.inner) mounts.push_back({base::join(place.root->path, found.path), source});
}

base::Diagnostic PackageFiles::why_hidden(const std::string& hidden, const std::string& wanted) const {
  const std::string manifest = package_->manifest_path();
  base::Diagnostic why{.help = fmt::format("add include = [\"{}\"] under [package] in {}", wanted, manifest)};
  const Texts& excluded = package_->manifest.exclude;
  const auto excluding = std::ranges::find_if(
      excluded, [&](const Text& pattern) { return base::path_matches(pattern.value, hidden); });
  if (excluding != excluded.end()) {
    why.message = fmt::format("`exclude` at {}:{} leaves out '{}'", manifest, excluding->span.line, hidden);
    why.help = "narrow `exclude`, or " + why.help;
    why.span = excluding->span;
  } else if (base::basename(hidden).starts_with('.')) {
    why.message = fmt::format("names that start with a dot, as '{}' does, are left out", hidden);
  } else if (base::type_of(fmt::format("{}/{}/{}", package_->folder, hidden, manifest_name)) !=
             FileType::Absent) {
    why.message = fmt::format("'{}' is a package of its own", hidden);
    why.help = fmt::format("name it under [dependencies] with path = \"{}\", or {}", hidden, why.help);
  } else if (hidden == actions::out_folder) {
    why = {.message = "out/ is Tenon's own folder",
           .help = "keep the file elsewhere; generated files are in @gen"};
  } else {
    why.message = fmt::format("`include` under [package] does not name '{}'", hidden);
  }
  return why;
}

}  // namespace project
