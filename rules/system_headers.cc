#include "rules/system_headers.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/path_flags.h"
#include "actions/paths.h"

namespace rules {
namespace {

using base::FileType;

struct Folder {
  std::string path;            // as the flag has it
  size_t word = 0;             // where its option starts
  std::optional<Place> place;  // none for a folder of this machine
  bool is_foreign = false;
};

// What a run installs from a tree, as `cmake_library` does, is that tree's.
bool is_made_from_tree(const Place& folder, const Component& library) {
  const auto& roots = library.files->roots();
  const auto is_in_tree = [&](const RunWord& input) {
    const auto* path = std::get_if<std::string>(&input);
    const auto root = path == nullptr ? roots.end() : roots.find(tree_named_by(*path));
    return root != roots.end() && root->second.foreign;
  };
  const auto holds_it = [&](const std::string& made) { return base::below(made, folder.inner).has_value(); };
  return folder.root == &roots.at("gen") && std::ranges::any_of(library.script.runs, [&](const Run& run) {
           return std::ranges::any_of(run.output_folders, holds_it) &&
                  std::ranges::any_of(run.inputs, is_in_tree);
         });
}

class Marker {
 public:
  Marker(const Component& component, const Context& context, bool is_cxx)
      : context_(context),
        keeps_own_trees_(context.profile.compile.instrumentation == actions::Instrumentation::Coverage &&
                         context.toolchain.compiler(is_cxx).is_clang) {
    Components libraries = component.visible;
    libraries.insert(libraries.end(), {&context.libraries.at(&component.package()), &context.root_library()});
    for (const Component* library : libraries) {
      for (const auto& [name, root] : library->files->roots()) {
        if (root.tree) roots_.emplace(root.path, std::pair(&root, library));
      }
    }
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
      folder.is_foreign &= !flags[folder.word].starts_with("-W") && !flags[folder.word].starts_with("-X") &&
                           (folder.word == 0 || !flags[folder.word - 1].starts_with("-X"));
    }
    return folders;
  }

  // Adds the files that both folders have below `inner`.
  void add_shared_names(const Folder& one, const Folder& other, const std::string& inner,
                        std::set<std::string>& names) const {
    constexpr int deepest = 16;  // links may go round
    const std::vector<base::FolderEntry> others = list(other, inner);
    for (const base::FolderEntry& entry : list(one, inner)) {
      if (!std::ranges::binary_search(others, entry.name, {}, &base::FolderEntry::name)) continue;
      const std::string name = base::join(inner, entry.name);
      const FileType type = one.place->root->tree->find(base::join(one.place->inner, name)).type;
      if (type == FileType::File) names.insert(name);
      if (type == FileType::Folder && std::ranges::count(name, '/') < deepest)
        add_shared_names(one, other, name, names);
    }
  }

  // #include_next would come back to the forwarding header, and never reach the next.
  bool can_forward(const Folder& folder, const std::set<std::string>& names) const {
    constexpr size_t most_names = 256;  // each is written for each compile
    return names.size() <= most_names && std::ranges::none_of(names, [&](const std::string& name) {
             const Place file{folder.place->root, base::join(folder.place->inner, name)};
             return file.path().find_first_of("\"\n") != std::string::npos ||
                    base::contains(read_text(context_.engine(), file), "include_next");
           });
  }

 private:
  bool locate(Folder& folder) const {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(folder.path);
    if (!path) return false;
    std::string_view start = path->str();
    while (!start.empty() && !roots_.contains(start)) start = base::parent(start);
    const auto [root, library] = roots_.find(start)->second;
    folder.place = {root, std::string(*base::below(start, path->str()))};
    // clang counts no lines of a system header, and coverage is of the root's trees too.
    folder.is_foreign = (root->foreign || is_made_from_tree(*folder.place, *library)) &&
                        !(keeps_own_trees_ && library->package().is_root());
    return true;
  }

  std::vector<base::FolderEntry> list(const Folder& folder, const std::string& inner) const {
    if (!folder.place) return context_.engine().reads().list(base::join(folder.path, inner));
    return folder.place->root->tree->list(base::join(folder.place->inner, inner));
  }

  const Context& context_;
  bool keeps_own_trees_;
  std::map<std::string, std::pair<const Root*, const Component*>, std::less<>> roots_;
};

bool may_name_foreign_folder(const actions::Words& flags) {
  return std::ranges::any_of(flags, [](const std::string& flag) {
    return base::contains(flag, actions::trees_folder) || base::contains(flag, actions::packages_folder) ||
           base::contains(flag, "/gen/");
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

Forwarding mark_system_headers(actions::Words& flags, const Component& component, const Context& context,
                               bool is_cxx) {
  if (!may_name_foreign_folder(flags)) return {};
  const Marker marker(component, context, is_cxx);
  const std::vector<Folder> folders = marker.folders_in(flags);
  Forwarding forwarding{.editor_flags = flags};
  actions::Words system_folders;
  actions::Words for_editors;
  std::vector<const Folder*> later;
  for (const Folder& folder : folders | std::views::reverse) {
    std::set<std::string> shared;
    if (folder.is_foreign) {
      for (const Folder* other : later) marker.add_shared_names(folder, *other, "", shared);
    }
    if (!folder.is_foreign || !marker.can_forward(folder, shared)) {
      later.push_back(&folder);
      continue;
    }
    system_folders.push_back(folder.path);
    if (shared.empty()) {
      for_editors.push_back(folder.path);
      continue;
    }
    const std::string stand_in = fmt::format("{}/forward/{}", actions::inputs_folder, system_folders.size());
    flags.insert(flags.begin() + std::ptrdiff_t(folder.word), "-I" + stand_in);
    for (const std::string& name : shared) {
      const std::string path = base::join(stand_in, name);
      forwarding.headers.push_back(
          {path, engine::Literal{fmt::format(
                     "#pragma GCC system_header\n#include \"{}\"\n",
                     base::relative_to(base::parent(path), base::join(folder.place->path(), name)))}});
    }
    later.push_back(&folder);  // as it is for an editor
  }
  put_first(system_folders, flags);
  if (forwarding.headers.empty()) return {};
  put_first(for_editors, forwarding.editor_flags);
  return forwarding;
}

}  // namespace rules
