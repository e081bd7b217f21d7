#include "rules/c/system_headers.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>
#include <unordered_map>

#include "actions/compile/headers.h"
#include "actions/path_flags.h"
#include "actions/paths.h"
#include "project/flags.h"
#include "rules/analysis.h"
#include "rules/language.h"

namespace rules {
namespace {

using base::FileType;

struct Folder {
  std::string path;                 // as the flag has it
  size_t word = 0;                  // where its option starts
  std::optional<RootedPath> place;  // none for a folder of this machine
  bool is_third_party = false;
};

// What a run installs from a tree, as `cmake_library` does, is that tree's.
bool is_made_from_tree(const RootedPath& folder, const project::ConfiguredPackage& owner) {
  const PackageFiles::Roots& roots = owner.files.roots();
  const auto is_in_tree = [&](const project::RunWord& input) {
    const auto* path = std::get_if<std::string>(&input);
    const auto root = path == nullptr ? roots.end() : roots.find(project::tree_named_by(*path));
    return root != roots.end() && root->second->is_third_party;
  };
  const auto holds_it = [&](const std::string& made) { return base::below(made, folder.inner).has_value(); };
  return folder.root->name == "gen" && std::ranges::any_of(owner.script.runs, [&](const project::Run& run) {
           return std::ranges::any_of(run.output_folders, holds_it) &&
                  std::ranges::any_of(run.inputs, is_in_tree);
         });
}

class Marker {
 public:
  Marker(const SourceInfo& info, const Context& context, bool is_cxx)
      : context_(context),
        keeps_own_trees_(context.measures_coverage() && context.toolchain.compiler(is_cxx).is_clang) {
    add_roots(info.files, info.target);
    for (const CompileInfo* library : info.visible) add_roots(*library->files, *library->library);
    add_roots(context.analysis.files_for_profile(context), context.targets.top());
  }

  std::vector<Folder> folders_in(const actions::Words& flags) const {
    std::vector<Folder> folders;
    std::set<std::string_view> seen;
    for (const actions::FlagPath& path : actions::paths_in_flags(flags, actions::FlagsOf::Compile)) {
      if (path.use != actions::PathUse::IncludeFolder || !seen.insert(path.in(flags)).second) continue;
      Folder folder{std::string(path.in(flags)), path.start == 0 ? path.word - 1 : path.word};
      if (folder.path.starts_with('/') || locate(folder)) folders.push_back(std::move(folder));
    }
    for (Folder& folder : folders) {
      // What is handed on to the preprocessor has no place among the other folders.
      folder.is_third_party &= !flags[folder.word].starts_with("-W") &&
                               !flags[folder.word].starts_with("-X") &&
                               (folder.word == 0 || !flags[folder.word - 1].starts_with("-X"));
    }
    return folders;
  }

  // From now on it counts as searched after the folders that are asked about.
  void add_later(const Folder& folder) { unindexed_.push_back(&folder); }

  // The files that a later folder has too.
  std::set<std::string> shared_names(const Folder& folder) {
    for (const Folder* later : std::exchange(unindexed_, {})) {
      for (const base::FolderEntry& entry : list(*later, "")) later_with_[entry.name].push_back(later);
    }
    std::set<std::string> names;
    if (later_with_.empty()) return names;
    for (const base::FolderEntry& entry : list(folder, "")) {
      const auto found = later_with_.find(entry.name);
      if (found == later_with_.end()) continue;
      for (const Folder* later : found->second) add_shared(folder, *later, entry.name, names);
    }
    return names;
  }

  // What goes at `path`, so that the folder's file is found there. Nullopt if nothing can stand in for it.
  std::optional<engine::Input::Content> stand_in(const Folder& folder, const std::string& name,
                                                 const std::string& path) const {
    const RootedPath file{folder.place->root, base::join(folder.place->inner, name)};
    const std::string_view ending = base::extension(name);
    // The assembler's .include takes these too, and would not follow an #include.
    if (ending == ".inc" || ending == ".s" || ending == ".S") return std::nullopt;
    const bool is_code = actions::is_header(name) || is_source(name);
    const std::string text = is_code || ending.empty() ? read_text(context_.engine(), file) : "";
    // Anything else is for .incbin or #embed, which take its bytes.
    if (!is_code && !base::contains(text, "#include") && !base::contains(text, "#pragma"))
      return PackageFiles::content(file);
    // #include_next would come back to the forwarding header, and never reach the next.
    if (file.path().find_first_of("\"\n") != std::string::npos || base::contains(text, "include_next"))
      return std::nullopt;
    return engine::Literal{fmt::format("#pragma GCC system_header\n#include \"{}\"\n",
                                       base::relative_to(base::parent(path), file.path()))};
  }

 private:
  void add_roots(const PackageFiles& files, const Target& owner) {
    for (const auto& [name, root] : files.roots()) {
      if (root->tree) roots_.emplace(root->path, std::pair(root.get(), &owner));
    }
  }

  bool locate(Folder& folder) const {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(folder.path);
    if (!path) return false;
    std::string_view start = path->str();
    while (!start.empty() && !roots_.contains(start)) start = base::parent(start);
    const auto [root, library] = roots_.find(start)->second;
    folder.place = {root, std::string(*base::below(start, path->str()))};
    // clang counts no lines of a system header, and coverage is of the members' trees too.
    folder.is_third_party = (root->is_third_party || is_made_from_tree(*folder.place, *library->owner)) &&
                            !(keeps_own_trees_ && library->package().is_member);
    return true;
  }

  // Both folders have something of this name.
  void add_shared(const Folder& one, const Folder& other, const std::string& name,
                  std::set<std::string>& names) {
    constexpr int deepest = 16;  // links may go round
    const FileType type = one.place->root->tree->find(base::join(one.place->inner, name)).type;
    if (type == FileType::File) names.insert(name);
    if (type != FileType::Folder || std::ranges::count(name, '/') >= deepest) return;
    const std::vector<base::FolderEntry>& others = list(other, name);
    for (const base::FolderEntry& entry : list(one, name)) {
      if (std::ranges::binary_search(others, entry.name, {}, &base::FolderEntry::name))
        add_shared(one, other, base::join(name, entry.name), names);
    }
  }

  const std::vector<base::FolderEntry>& list(const Folder& folder, const std::string& inner) {
    if (folder.place) return folder.place->root->tree->list(base::join(folder.place->inner, inner));
    return machine_listings_.emplace_back(context_.engine().reads().list(base::join(folder.path, inner)));
  }

  const Context& context_;
  bool keeps_own_trees_;
  std::map<std::string, std::pair<const Root*, const Target*>, std::less<>> roots_;
  std::vector<const Folder*> unindexed_;
  std::unordered_map<std::string_view, std::vector<const Folder*>> later_with_;  // by the names at their tops
  std::deque<std::vector<base::FolderEntry>> machine_listings_;
};

// For the names that the folder shares with later ones. Nullopt if it must keep its place.
std::optional<std::vector<engine::Input>> stand_ins(Marker& marker, const Folder& folder,
                                                    const std::string& place) {
  constexpr size_t most_names = 256;  // each is written for each compile
  const std::set<std::string> names = marker.shared_names(folder);
  if (names.size() > most_names) return std::nullopt;
  std::vector<engine::Input> files;
  for (const std::string& name : names) {
    const std::string path = base::join(place, name);
    std::optional<engine::Input::Content> content = marker.stand_in(folder, name, path);
    if (!content) return std::nullopt;
    files.push_back({path, std::move(*content)});
  }
  return files;
}

bool may_name_third_party_folder(const actions::Words& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return base::contains(flag, actions::trees_folder) || base::contains(flag, actions::packages_folder) ||
           base::contains(flag, "/gen/") || base::contains(flag, "/.prefix/");
  });
}

// Before all others, since zig names its own headers by -isystem too. A compiler drops the -I of a folder
// that is also a system folder, but gcc still hands it to the assembler, for `.incbin`.
void put_first(const actions::Words& system_folders, actions::Words& flags) {
  actions::Words words;
  for (const std::string& folder : system_folders | std::views::reverse)
    words.insert(words.end(), {"-isystem", folder});
  flags.insert(flags.begin(), words.begin(), words.end());
}

}  // namespace

Forwarding mark_system_headers(actions::Words& flags, const SourceInfo& info, const Context& context,
                               bool is_cxx) {
  if (!may_name_third_party_folder(flags)) return {};
  Marker marker(info, context, is_cxx);
  const std::vector<Folder> folders = marker.folders_in(flags);
  Forwarding forwarding{.editor_flags = flags};
  actions::Words system_folders;
  actions::Words for_editors;
  for (const Folder& folder : folders | std::views::reverse) {
    const std::string place = fmt::format("{}/forward/{}", actions::inputs_folder, system_folders.size() + 1);
    const std::optional<std::vector<engine::Input>> files =
        folder.is_third_party ? stand_ins(marker, folder, place) : std::nullopt;
    if (files) system_folders.push_back(folder.path);
    if (files && files->empty()) {
      for_editors.push_back(folder.path);
      continue;
    }
    marker.add_later(folder);  // as it is for an editor, even with stand-ins
    if (!files) continue;
    flags.insert(flags.begin() + std::ptrdiff_t(folder.word), "-I" + place);
    base::append(forwarding.headers, *files);
  }
  put_first(system_folders, flags);
  if (forwarding.headers.empty()) return {};
  put_first(for_editors, forwarding.editor_flags);
  return forwarding;
}

}  // namespace rules
