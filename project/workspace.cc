#include "project/workspace.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "actions/paths.h"
#include "base/glob.h"
#include "project/foreign.h"
#include "project/manifest/parse.h"
#include "project/manifest/source.h"
#include "project/own_names.h"
#include "project/package_files.h"
#include "project/size_limits.h"

namespace project {
namespace {

bool is_excluded(const WorkspaceTable& workspace, std::string_view folder) {
  return std::ranges::any_of(workspace.exclude, [&](const Text& pattern) {
    return base::below(pattern.value, folder) || base::path_matches(pattern.value, folder) ||
           base::path_matches(base::join(pattern.value, "**"), folder);
  });
}

// As in a pattern of sources, a wildcard passes over a name that starts with a dot.
bool matches_member(const std::string& pattern, std::string_view folder) {
  return base::path_matches(pattern, folder) &&
         std::ranges::all_of(base::split(folder, "/"), [&](const std::string& name) {
           return !name.starts_with('.') || base::contains(pattern, name);
         });
}

std::optional<WorkspaceTable> workspace_in(const std::string& manifest) {
  return parse_workspace(base::read_file(manifest, toml_limit).value_or(""), manifest);
}

[[noreturn]] void refuse_member(const Text& pattern, const std::string& message, const std::string& help) {
  throw base::Error("PKG0017", message, help, pattern.span);
}

[[noreturn]] void refuse_missing(const Text& pattern, engine::SourceTree& tree) {
  if (base::has_wildcard(pattern.value)) {
    refuse_member(pattern, fmt::format("no folder that '{}' matches has a {}", pattern.value, manifest_name),
                  "start a package there with `tenon init`, or take the pattern out of `members`");
  }
  if (tree.find(pattern.value).type == base::FileType::Folder) {
    refuse_member(pattern, fmt::format("the member '{}' has no {}", pattern.value, manifest_name),
                  fmt::format("run `tenon init -C {}`, or take it out of `members`", pattern.value));
  }
  std::vector<std::string> known;
  for (const base::FolderEntry& entry : tree.list(base::parent(pattern.value)))
    known.push_back(base::join(base::parent(pattern.value), entry.name));
  const std::optional<std::string> meant = base::nearest(base::replace_all(pattern.value, "\\", "/"), known);
  refuse_member(
      pattern, fmt::format("the workspace has no folder '{}' for this member", pattern.value),
      meant ? fmt::format("did you mean \"{}\"?", *meant)
            : "write its folder from this manifest's, with `/` between names, or take it out of `members`");
}

// A build file within another project is a part of that project.
std::set<std::string> package_folders(const std::string& pattern, engine::SourceTree& tree,
                                      std::vector<std::string>& unsearched) {
  const auto having = [&](std::string_view file) {
    std::set<std::string> folders;
    for (const base::FolderEntry& found :
         tree.glob(base::join(pattern, file), &unsearched, {}, engine::SourceTree::Names::All))
      folders.emplace(base::parent(found.name));
    return folders;
  };
  std::set<std::string> folders = having(manifest_name);
  std::set<std::string> projects = having(build_file(BuildSystem::CMake));
  projects.merge(having(build_file(BuildSystem::Meson)));
  for (const std::string& project : projects) {
    std::string above = project;
    while (!above.empty() && !folders.contains(above)) above = std::string(base::parent(above));
    if (above.empty()) folders.insert(project);
  }
  return folders;
}

void inherit_source(Dependency& dependency, const Manifest* top, std::string_view folder) {
  const Text& name = dependency.name;
  if (top == nullptr) {
    throw base::Error(
        "PKG0017",
        fmt::format("'{}' is to come from the workspace, and this package is a member of none", name.value),
        "add the package's folder to `members` in the top manifest, or give the source here", name.span);
  }
  const std::vector<Dependency>& shared = top->workspace->dependencies;
  const auto found =
      std::ranges::find_if(shared, [&](const Dependency& each) { return each.name.value == name.value; });
  if (found == shared.end()) {
    std::vector<std::string> known;
    known.reserve(shared.size());
    for (const Dependency& each : shared) known.push_back(each.name.value);
    const std::optional<std::string> meant = base::nearest(name.value, known);
    throw base::Error("PKG0017", fmt::format("[workspace.dependencies] has no '{}'", name.value),
                      meant ? fmt::format("did you mean `{}`?", *meant)
                            : "add it there, in the top manifest, or give the source here",
                      name.span);
  }
  Source& source = dependency.source = found->source;
  const auto from_member = [&](Text& path) {
    if (!path.value.starts_with('/')) path.value = base::join(base::relative_to(folder, ""), path.value);
  };
  if (source.kind == Source::Kind::Path) from_member(source.locations.front());
  std::ranges::for_each(source.patches, from_member);
  base::append(dependency.features, found->features);
  if (!dependency.default_features) dependency.default_features = found->default_features;
  dependency.is_public |= found->is_public;
  dependency.foreign = found->foreign;
}

}  // namespace

std::string find_package(const std::string& start) {
  const std::optional<std::string> real = base::real_path(start);
  if (!real || base::type_of(*real) != base::FileType::Folder) {
    throw base::Error("CLI0001", fmt::format("there is no folder '{}'", start),
                      "name the project's folder after -C");
  }
  std::vector<std::string> projects;  // the folders on the way that have a build file
  for (std::string folder = *real;; folder = std::string(base::parent(folder))) {
    const std::string manifest = base::join(folder, manifest_name);
    if (base::type_of(manifest) != base::FileType::Absent) {
      const std::optional<WorkspaceTable> workspace =
          projects.empty() ? std::nullopt : workspace_in(manifest);
      const auto member = std::ranges::find_if(projects, [&](const std::string& project) {
        return workspace && lists_member(*workspace, *base::below(folder, project));
      });
      return member != projects.end() ? *member : folder;
    }
    refuse_other_case(folder, manifest_name);
    if (has_build_file(folder)) projects.push_back(folder);
    if (folder == "/") break;
  }
  if (const std::optional<std::string> top = find_foreign_top(*real)) return *top;
  throw base::Error(
      "CLI0001",
      fmt::format("there is no {}, CMakeLists.txt or meson.build in '{}' or above it", manifest_name, *real),
      "start a package here with `tenon init`, or name one with -C");
}

std::string find_root(const std::string& start) {
  std::string package = find_package(start);
  const std::string own = base::join(package, manifest_name);
  for (std::string folder = package; folder != "/";) {
    folder = std::string(base::parent(folder));
    const std::string above = base::join(folder, manifest_name);
    if (!may_govern(above, own)) continue;
    const std::optional<WorkspaceTable> workspace = workspace_in(above);
    if (workspace && lists_member(*workspace, *base::below(folder, package))) return folder;
  }
  return package;
}

bool lists_member(const WorkspaceTable& workspace, std::string_view folder) {
  return std::ranges::any_of(workspace.members, [&](const Text& pattern) {
    return pattern.value == folder ||
           (matches_member(pattern.value, folder) && !is_excluded(workspace, folder));
  });
}

bool may_govern(const std::string& manifest_above, const std::string& own_manifest) {
  struct stat above{};
  if (stat(manifest_above.c_str(), &above) != 0 || !S_ISREG(above.st_mode)) return false;
  struct stat folder{};
  struct stat own{};
  // Where all may write, only the owner of a file can be held to account for it.
  const bool is_public = stat(std::string(base::parent(manifest_above)).c_str(), &folder) != 0 ||
                         (folder.st_mode & S_IWOTH) != 0;
  return !is_public || above.st_uid == geteuid() ||
         (stat(own_manifest.c_str(), &own) == 0 && own.st_uid == above.st_uid);
}

Texts member_folders(const Manifest& top, engine::Engine& engine) {
  if (!top.workspace) return {};
  sandbox::Filter filter{.holes = own_folders_in(engine.root(), engine)};
  const std::unique_ptr<engine::SourceTree> tree = engine.open(
      engine::LocalTree{engine.root(), std::make_shared<const sandbox::Filter>(std::move(filter))});
  Texts folders;
  base::TextMap<const Text*> listed_by;
  const auto refuse_link = [](const Text& pattern, std::string_view folder) {
    refuse_member(pattern,
                  fmt::format("the member '{}' is reached through a link, or cannot be read", folder),
                  "list its real folder, add it to `exclude` under [workspace], or name it as a dependency "
                  "with `path`");
  };
  for (const Text& pattern : top.workspace->members) {
    std::vector<std::string> unsearched;
    const std::set<std::string> matches = package_folders(pattern.value, *tree, unsearched);
    for (const std::string& folder : unsearched) {
      if (lists_member(*top.workspace, folder) &&
          engine.reads().stamp(base::join(base::join(engine.root(), folder), manifest_name)).type !=
              base::FileType::Absent)
        refuse_link(pattern, folder);
    }
    if (matches.empty()) refuse_missing(pattern, *tree);
    for (const std::string& folder : matches) {
      if (folder.empty() || (folder != pattern.value && is_excluded(*top.workspace, folder))) continue;
      if (tree->find(folder).path != folder) refuse_link(pattern, folder);
      if (const auto [other, added] = listed_by.emplace(folder, &pattern); !added) {
        refuse_member(pattern, fmt::format("the member '{}' is listed twice", folder),
                      fmt::format("\"{}\" on line {} has it already; remove one of the two",
                                  other->second->value, other->second->span.line));
      }
      folders.push_back({folder, pattern.span});
    }
  }
  return folders;
}

void refuse_top_settings(const Manifest& member) {
  if (member.top_keys.empty()) return;
  const Text& key = member.top_keys.front();
  throw base::Error(
      "PKG0018", fmt::format("only the top manifest of a workspace may have [{}]", key.value),
      key.value == "workspace"
          ? "workspaces do not nest: remove it, or add this folder to `exclude` under the top's [workspace]"
          : fmt::format("move it to the {} at the top, where it holds for all members", manifest_name),
      key.span);
}

void inherit(Manifest& member, const Manifest* top, std::string_view folder) {
  for (std::vector<Dependency>* kind :
       {&member.dependencies, &member.dev_dependencies, &member.build_dependencies}) {
    // NOLINTNEXTLINE(modernize-loop-convert): it grows
    for (size_t next = 0; next < kind->size(); ++next) {
      if (!(*kind)[next].is_from_workspace) continue;
      inherit_source((*kind)[next], top, folder);
      // What it uses comes from the workspace too.
      for (const Text& used : Texts((*kind)[next].foreign.uses)) {
        const auto is_it = [&](const Dependency& each) { return each.name.value == used.value; };
        if (std::ranges::none_of(*kind, is_it) && std::ranges::none_of(member.dependencies, is_it))
          kind->push_back({.name = used, .is_from_workspace = true});
      }
    }
  }
  if (top != nullptr) member.folder_in_workspace = folder;
  if (top != nullptr && !folder.empty())
    member.defaults.insert(member.defaults.begin(), top->defaults.begin(), top->defaults.end());
}

}  // namespace project
