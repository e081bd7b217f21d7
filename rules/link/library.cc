#include "rules/link/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/archive/archive.h"
#include "actions/compile/headers.h"
#include "project/outputs/output_names.h"
#include "project/outputs/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/c/modules/install.h"
#include "rules/link/link.h"
#include "rules/link/prebuilt.h"
#include "rules/link/program.h"
#include "rules/link/shared_library.h"

namespace rules {
namespace {

engine::Input::Content archive_to_merge(const RootedPath& archive, const Context& context) {
  engine::Input::Content content = PackageFiles::content(archive);
  if (base::MappedFile(context.engine().path_of(content)).bytes().starts_with("!<thin>\n")) {
    throw base::Error("LNK0004",
                      fmt::format("'{}' is a thin archive, which only names its members", archive.label()),
                      "a static library must hold them; make the archive again without ar's `T` or `--thin`");
  }
  return content;
}

// The flags as they work from any folder. With `plan`, the files that they name are installed too.
actions::Words flags_for_users(actions::Words flags, const NamedPaths& places, const Target& library,
                               const Context& context, Plan* plan) {
  const std::vector<actions::FlagPath> paths = actions::paths_in_flags(flags, actions::FlagsOf::Link);
  for (const actions::FlagPath& path : paths | std::views::reverse) {
    const auto found =
        places.find(base::RelativePath::parse(path.in(flags)).value_or(base::RelativePath()).str());
    if (found == places.end() || path.in(flags).starts_with('/') || path.use == actions::PathUse::Output)
      continue;
    const auto& [package, place] = found->second;
    std::string spelt = place.disk();
    if (plan != nullptr && place.root->tree &&
        place.root->tree->find(place.inner).type == base::FileType::File) {
      const std::string name = base::join(package->name(), place.spelling());
      const std::string installed = fmt::format("lib/{}/{}", library.name.value, name);
      const std::string copy = fmt::format("{}/@@needs/{}", context.objects_folder(), name);
      plan->copies[copy] = {.content = PackageFiles::content(place), .maker = library_maker(library)};
      plan->install.files[installed] = copy;
      spelt = project::prefix_mark + installed;
    }
    flags[path.word].replace(path.start, path.size, spelt);
  }
  return flags;
}

// The path from the prefix of what a link names for a shared library of this build.
std::string install_for_links(const BuiltDylib& dylib, const Context& context, Plan& plan) {
  const std::string name(base::basename(dylib.linked.path));
  plan.install.files[installed_path(name)] = base::join(context.folder, name);
  return installed_path(name);
}

project::InstalledForm add_static(const LinkParts& parts, const Context& context, Plan& plan) {
  const Target& library = parts.back()->target;
  const std::string& name = library.name.value;
  actions::LinkLine needs;
  const NamedPaths named = add_link_needs(parts, needs, context);
  const actions::CarriedRuntime runtime = context.toolchain.carried_runtime(needs.has_cxx);
  std::vector<engine::Input::Content> archives;
  std::set<std::string> merged;
  for (const LinkPart& part : parts) {
    if (part->role != LinkInfo::Role::Contents) continue;
    if (part->archive) archives.push_back(part->archive->content);
    for (const engine::Input& archive : part->searched_archives) {
      if (merged.insert(archive.path).second) archives.push_back(archive.content);
    }
    for (const RootedPath& archive : part->prebuilt.archives)
      archives.push_back(archive_to_merge(archive, context));
  }
  base::append(archives, runtime.archives);
  for (const Runtime* started : runtimes_of(parts)) {
    const std::string start =
        fmt::format("{}/@@/{}{}", context.objects_folder(),
                    library.package().is_top() && library.is_native() ? "" : library.object_folder() + "/",
                    started->name);
    engine::Action packed =
        actions::archive_action(context.toolchain, start + ".a",
                                {add_own_object(start + ".o", std::string(started->program_start), context)},
                                true, context.analysis.archive_view(context));
    packed.name = packed.label = start + ".a";
    archives.emplace_back(engine::Produced{context.registry.add(std::move(packed), {.is_quiet = true})});
    needs.flags.emplace_back(started->program_flag);
  }

  const std::string file = archive_name(library);
  engine::Action action = actions::merge_action(context.toolchain, file, archives);
  if (std::ranges::count(plan.artifacts, base::join(context.folder, file), &project::Artifact::path) > 0) {
    throw base::Error("PKG0022", fmt::format("two libraries would both make '{}'", file),
                      "give one of them another name, or choose one package with -p", library.name.span);
  }
  project::Artifact& artifact =
      plan.artifacts.emplace_back("library", name, base::join(context.folder, file));
  action.name = action.outputs.front().publish = artifact.path;
  artifact.action = context.registry.add(std::move(action), {.maker = library_maker(library)});
  artifact.package = library.package().name();
  plan.goals.push_back(artifact.action);

  project::InstalledForm installed;
  installed.file = installed_path(file);
  plan.install.files[installed.file] = artifact.path;
  for (const LinkPart& part : parts) {
    for (const RootedPath& folder : part->prebuilt.folders)
      installed.link_args.push_back("-L" + folder.disk());
  }
  base::append(installed.link_args, needs.library_flags);
  base::append_new(installed.link_args, runtime.link_args);
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (!dylib.is_linked) continue;
    const bool imported = dylib.linked.path() != dylib.file.path();
    const std::string linked = imported ? std::string(base::basename(dylib.linked.inner)) : dylib.name;
    const std::string path = base::join(context.folder, linked);
    if (imported)
      plan.copies[path] = {.content = PackageFiles::content(dylib.linked), .maker = library_maker(library)};
    plan.install.files[installed.dylibs.emplace_back(installed_path(linked))] = path;
    artifact.link_args.push_back(context.engine().folders().on_disk(path));
  }
  for (const BuiltDylib* dylib : built_dylibs_of(parts)) {
    installed.dylibs.push_back(install_for_links(*dylib, context, plan));
    artifact.link_args.push_back(
        context.engine().folders().on_disk(plan.install.files.at(installed.dylibs.back())));
  }
  base::append(artifact.link_args, flags_for_users(needs.flags, named, library, context, nullptr));
  base::append(artifact.link_args, installed.link_args);
  const actions::Words flags = flags_for_users(needs.flags, named, library, context, &plan);
  installed.link_args.insert(installed.link_args.begin(), flags.begin(), flags.end());
  return installed;
}

// A shared library holds only the objects that it needs of a library with link = "needed", while its users
// get all of that library's headers. They take the rest from an archive, as programs of the build do.
void add_rest_of_held(const LinkParts& parts, project::InstalledForm& installed, const Context& context,
                      Plan& plan) {
  const Target& library = parts.back()->target;
  const Targets held = held_by(library);
  const auto is_partly_held = [&](const Target* exposed) {
    return !exposed->is_linked_whole() && std::ranges::count(held, exposed) > 0;
  };
  if (std::ranges::none_of(with_exported(library.exported), is_partly_held)) return;
  std::vector<engine::Input::Content> archives;
  for (const Target* each : held) {
    const LinkInfo& contents = *context.analysis.link_info(*each).get();
    if (contents.archive && !each->is_linked_whole()) archives.push_back(contents.archive->content);
  }
  if (archives.empty()) return;
  const std::string file = fmt::format("lib{}_nonshared.a", library.name.value);
  engine::Action action = actions::merge_action(context.toolchain, file, archives);
  const std::string path = action.name = action.outputs.front().publish = base::join(context.folder, file);
  plan.goals.push_back(context.registry.add(std::move(action), {.maker = library_maker(library)}));
  plan.install.files[installed_path(file)] = path;
  installed.link_args.push_back(project::prefix_mark + installed_path(file));
}

project::InstalledForm add_shared(const LinkParts& parts, const Context& context, Plan& plan) {
  const LinkInfo& own = *parts.back();
  const Target& library = own.target;
  require_shared(context, library.name.span);
  const auto announce = [&](const std::string& file, engine::ActionId action) {
    plan.artifacts.push_back({.kind = "shared-library",
                              .name = library.name.value,
                              .path = base::join(context.folder, file),
                              .action = action,
                              .package = library.package().name()});
  };
  if (own.own_dylib) {
    announce(own.prebuilt.dylibs.back().name, own.own_dylib->action);
    return {installed_path(own.prebuilt.dylibs.back().name)};
  }
  const BuiltDylib dylib =
      library.is_shared() ? own.built_dylibs.back() : add_shared_link(parts, library_maker(library), context);
  if (!library.is_shared()) {
    plan_dylib(dylib, context, plan);
    announce(dylib.names.front(), dylib.binary.action);
  }
  for (const std::string& name : dylib.names)
    plan.install.files[installed_path(name)] = base::join(context.folder, name);
  project::InstalledForm installed{installed_path(dylib.names.front())};
  if (context.platform.format == actions::Format::Pe)
    installed.import_library = install_for_links(dylib, context, plan);
  // Its users may call what its headers bring with them.
  for (const Target* exposed : with_exported(library.exported)) {
    if (!exposed->is_shared()) continue;
    const LinkPart& other = context.analysis.shared_library(*exposed).get();
    if (!other->built_dylibs.empty())
      installed.dylibs.push_back(install_for_links(other->built_dylibs.back(), context, plan));
  }
  if (library.is_shared()) add_rest_of_held(parts, installed, context, plan);
  return installed;
}

// Returns the public defines.
actions::Words add_headers(const Target& library, const Context& context, Plan& plan) {
  actions::Words defines;
  std::map<std::string, RootedPath> headers;
  for (const Target* exposed : project::with_exported({&library})) {
    base::append(defines, values_of(exposed->keys.public_defines));
    headers.merge(public_headers(*context.analysis.link_info(*exposed).get()));
  }
  const std::string maker = library.implies_form ? library_maker(library) : headers_maker(library);
  plan.makers.insert(maker);
  for (const auto& [name, file] : headers) {
    const std::string path = fmt::format("{}/include/{}", context.folder, name);
    const auto [other, added] =
        plan.copies.emplace(path, project::Copy{PackageFiles::content(file), false, file.path(), maker});
    if (other->second.origin != file.path()) {
      throw base::Error("PKG0022",
                        fmt::format("'{}' and '{}' would both be the header 'include/{}'",
                                    context.registry.as_shown(other->second.origin), file.label(), name),
                        "rename one, move it to a `privateInclude` folder, or choose one package with -p",
                        library.name.span);
    }
    plan.install.files["include/" + name] = path;
  }
  return defines;
}

}  // namespace

std::map<std::string, RootedPath> public_headers(const LinkInfo& library) {
  std::vector<RootedPath> folders;
  std::vector<std::string> prefixes;  // of the names in each
  std::vector<RootedPath> files;
  for (const Text& text : library.target.keys.include) {
    RootedPath& folder = folders.emplace_back(library.files.include_folder(text));
    prefixes.emplace_back();
    if (library.files.is_above(folder)) {
      prefixes.back() = *base::below(folder.path(), library.files.own().path);
      folder = {&library.files.own()};
    }
    if (!library.target.keys.headers.empty()) continue;
    for (const base::FolderEntry& file :
         folder.root->tree->glob(base::join(folder.inner, "**"), nullptr, {}, PackageFiles::Names::All)) {
      // C++ headers may have no ending, which says nothing in a folder that is not for headers alone.
      const bool is_bare = base::extension(file.name).empty() && base::basename(folder.inner) == "include";
      if ((actions::is_header(file.name) || is_bare) &&
          folder.root->tree->find(file.name).type == base::FileType::File)
        files.push_back({folder.root, file.name});
    }
  }
  for (const Text& pattern : library.target.keys.headers)
    base::append(files, library.files.glob(pattern, PackageFiles::Names::All));
  // As the compiler would find them: the first folder wins.
  std::map<std::string, RootedPath> headers;
  for (size_t i = 0; i < folders.size(); ++i) {
    for (const RootedPath& file : files) {
      if (const auto inner = base::below(folders[i].inner, file.inner); inner && folders[i].root == file.root)
        headers.emplace(base::join(prefixes[i], *inner), file);
    }
  }
  for (const RootedPath& file : files) {
    const auto holds = [&](const RootedPath& folder) {
      return folder.root == file.root && base::below(folder.inner, file.inner);
    };
    if (std::ranges::none_of(folders, holds)) headers.emplace(base::basename(file.inner), file);
  }
  return headers;
}

bool add_library(const Target& library, const Context& context, Plan& plan) {
  const LinkParts parts = context.analysis.link_parts({&library});
  const LinkInfo& own = *parts.back();
  const std::vector<Neighbour> neighbours = neighbours_of(parts, context);
  const bool has_objects = library.is_shared() || std::ranges::any_of(parts, [](const LinkPart& part) {
                             return part->archive || part->own_dylib;
                           });
  const auto has_headers = [&](const Target* exposed) {
    return !public_headers(*context.analysis.link_info(*exposed).get()).empty();
  };
  if (!has_objects && neighbours.empty() && own.prebuilt.archives.empty() &&
      std::ranges::none_of(project::with_exported({&library}), has_headers))
    return false;

  const actions::Words defines = add_headers(library, context, plan);
  plan_neighbours(neighbours, context.folder, context, plan);
  plan.makers.insert(library_maker(library));
  if (library.form == project::Library::Shared)
    plan.makers.insert({headers_maker(library), project::shared_form_maker(library)});
  plan.install.can_be_shared = has_objects && !context.platform.is_static() && !library.is_shared() &&
                               !context.targets.packages().is_workspace() &&
                               library.siblings->libraries.size() == 1;
  project::InstalledLibrary installed{library.name.value, library.package().name(),
                                      library.package().manifest.installed_version()};
  if (context.request.goal == project::Goal::Install)
    installed.modules = install_modules(library, library_maker(library), context, plan);
  if (library.is_shared() || library.form == project::Library::Shared) {
    installed.shared.emplace(add_shared(parts, context, plan)).defines = defines;
  } else {
    installed.archive.emplace(add_static(parts, context, plan)).defines = defines;
  }
  plan.install.libraries.push_back(std::move(installed));
  return true;
}

}  // namespace rules
