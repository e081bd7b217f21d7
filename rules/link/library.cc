#include "rules/link/library.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/archive/archive.h"
#include "actions/compile/headers.h"
#include "project/out/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/link/link.h"
#include "rules/link/prebuilt.h"

namespace rules {
namespace {

using actions::Format;

// The library, and those whose headers its users see.
Targets exposed_by(const Target& library, const Context& context) {
  std::vector<project::Edge> edges = library.package().dependencies;
  std::erase_if(edges, [](const project::Edge& edge) { return !edge.declared->is_public; });
  Targets exposed{&library};
  for (const Package* package : visible_through(edges))
    exposed.push_back(&context.targets.library_of(*package));
  return exposed;
}

// Libraries are found through the run path. DLLs, and any other file that a program needs, lie beside it.
std::string installed_path(const std::string& name) {
  const bool is_library = name.ends_with(".so") || base::contains(name, ".so.") || name.ends_with(".dylib") ||
                          name.ends_with(".a") || name.ends_with(".lib");
  return (is_library ? "lib/" : "bin/") + name;
}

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
actions::Words flags_for_users(actions::Words flags, const NamedPaths& places, const Context& context,
                               Plan* plan) {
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
      const std::string installed = fmt::format("lib/{}/{}", plan->install.name, name);
      const std::string copy = fmt::format("{}/@@needs/{}", context.objects_folder(), name);
      plan->copies[copy] = {PackageFiles::content(place)};
      plan->install.files[installed] = copy;
      spelt = project::prefix_mark + installed;
    }
    flags[path.word].replace(path.start, path.size, spelt);
  }
  return flags;
}

void add_static(const LinkParts& parts, const Context& context, Plan& plan) {
  const std::string& name = parts.back()->package().name();
  actions::LinkLine needs;
  const NamedPaths named = add_link_needs(parts, needs, context);
  const actions::CarriedRuntime runtime = context.toolchain.carried_runtime(needs.has_cxx);
  std::vector<engine::Input::Content> archives;
  for (const LinkPart& part : parts) {
    if (part->archive) archives.push_back(part->archive->content);
    for (const RootedPath& archive : part->prebuilt.archives)
      archives.push_back(archive_to_merge(archive, context));
  }
  base::append(archives, runtime.archives);
  for (const Runtime* started : runtimes_of(parts)) {
    const std::string start = fmt::format("{}/@@/{}", context.objects_folder(), started->name);
    engine::Action packed =
        actions::archive_action(context.toolchain, start + ".a",
                                {add_own_object(start + ".o", std::string(started->program_start), context)},
                                true, context.analysis.archive_view());
    packed.name = packed.label = start + ".a";
    archives.emplace_back(engine::Produced{context.registry.add(std::move(packed), {.is_quiet = true})});
    needs.flags.emplace_back(started->program_flag);
  }

  const std::string file = "lib" + name + ".a";
  engine::Action action = actions::merge_action(context.toolchain, file, archives);
  project::Artifact& artifact =
      plan.artifacts.emplace_back("library", name, base::join(context.folder, file));
  action.name = action.outputs.front().publish = artifact.path;
  artifact.action = context.registry.add(std::move(action),
                                         {.maker = library_maker(context.request, parts.back()->package())});

  project::InstalledLibrary& installed = *plan.install.library;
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
    if (imported) plan.copies[path] = {PackageFiles::content(dylib.linked)};
    plan.install.files[installed.dylibs.emplace_back(installed_path(linked))] = path;
    artifact.link_args.push_back(context.engine().folders().on_disk(path));
  }
  base::append(artifact.link_args, flags_for_users(needs.flags, named, context, nullptr));
  base::append(artifact.link_args, installed.link_args);
  const actions::Words flags = flags_for_users(needs.flags, named, context, &plan);
  installed.link_args.insert(installed.link_args.begin(), flags.begin(), flags.end());
}

// The file, the name that programs find it by, and the name that links find it by.
actions::Words shared_names(const LinkInfo& library, const actions::Platform& target) {
  const std::string& name = library.package().name();
  if (target.format == Format::Pe) return actions::Words(3, name + ".dll");
  const auto versioned = [&](const std::string& version) {
    const std::string suffix = version.empty() ? "" : "." + version;
    return target.format == Format::MachO ? fmt::format("lib{}{}.dylib", name, suffix)
                                          : fmt::format("lib{}.so{}", name, suffix);
  };
  const std::string version = library.target.keys.so_version.value_or(Text()).value;
  return {versioned(version), versioned(version.substr(0, version.find('.'))), versioned("")};
}

void add_shared(const LinkParts& parts, const Context& context, Plan& plan) {
  const Package& package = parts.back()->package();
  require_shared(context, package.manifest.name.span);
  if (const std::optional<Binary>& made = parts.back()->own_dylib) {
    const std::string& file = parts.back()->prebuilt.dylibs.back().name;
    plan.install.library->file = installed_path(file);
    plan.artifacts.push_back({.kind = "shared-library",
                              .name = package.name(),
                              .path = base::join(context.folder, file),
                              .action = made->action});
    return;
  }
  const actions::Words names = shared_names(*parts.back(), context.platform);
  actions::LinkLine line{.output = names[0],
                         .shared = true,
                         .own_name = names[1],
                         .version = parts.back()->target.keys.so_version.value_or(Text()).value,
                         .allows_undefined = !context.request.checks_links};
  project::InstalledLibrary& installed = *plan.install.library;
  installed.file = installed_path(line.output);
  if (context.platform.format == Format::Pe) {
    line.import_library = "lib" + package.name() + ".dll.a";
    installed.import_library = installed_path(line.import_library);
    plan.install.files[installed.import_library] = base::join(context.folder, line.import_library);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string path = base::join(context.folder, names[i]);
    if (i > 0 && names[i] != names[i - 1]) plan.links[path] = names[i - 1];
    plan.install.files[installed_path(names[i])] = path;
  }
  Binary binary =
      add_toolchain_link(parts, {line, context.folder, library_maker(context.request, package)}, context);
  plan.copies.merge(binary.copies);
  plan.artifacts.push_back({.kind = "shared-library",
                            .name = package.name(),
                            .path = base::join(context.folder, names[0]),
                            .action = binary.action});
}

}  // namespace

std::map<std::string, RootedPath> public_headers(const LinkInfo& library) {
  std::vector<RootedPath> folders;
  std::vector<RootedPath> files;
  for (const Text& text : library.target.keys.include) {
    const RootedPath& folder = folders.emplace_back(library.files.folder(text));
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
  for (const RootedPath& folder : folders) {
    for (const RootedPath& file : files) {
      if (const auto inner = base::below(folder.inner, file.inner); inner && folder.root == file.root)
        headers.emplace(*inner, file);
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

std::vector<engine::Input> add_dylibs(const LinkParts& parts, const std::string& folder,
                                      const Context& context, Plan& plan) {
  std::vector<engine::Input> files;
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    const engine::Input& file =
        files.emplace_back(base::join(folder, dylib.name), PackageFiles::content(dylib.file));
    const auto [other, added] =
        plan.copies.emplace(file.path, project::Copy{file.content, true, dylib.file.path()});
    if (other->second.origin != dylib.file.path()) {
      throw base::Error("BLD0006",
                        fmt::format("two shared libraries would lie in {} as '{}'", folder, dylib.name),
                        "keep one, under [native]", dylib.declared);
    }
    if (folder == context.folder) plan.install.files[installed_path(dylib.name)] = file.path;
  }
  return files;
}

void require_shared(const Context& context, const base::Span& declared) {
  if (!context.platform.is_static()) return;
  throw base::Error("BLD0004",
                    fmt::format("a build for {} is static, and has no shared libraries or plugins",
                                context.platform.name()),
                    "build a static library, or build for another target", declared);
}

void add_library(const LinkParts& parts, const Context& context, Plan& plan) {
  const std::string headers = base::join(context.folder, "include");
  project::InstalledLibrary& installed = plan.install.library.emplace();
  for (const Target* exposed : exposed_by(parts.back()->target, context)) {
    const LinkPart& library = context.analysis.link_info(*exposed).get();
    base::append(installed.defines, values_of(library->target.keys.public_defines));
    for (const auto& [name, file] : public_headers(*library)) {
      const std::string path = base::join(headers, name);
      plan.copies.emplace(path, project::Copy{PackageFiles::content(file)});
      plan.install.files["include/" + name] = path;
    }
  }
  add_dylibs(parts, context.folder, context, plan);
  const bool has_objects =
      std::ranges::any_of(parts, [](const LinkPart& part) { return part->archive || part->own_dylib; });
  const LinkInfo& library = *parts.back();
  if (!has_objects && plan.install.files.empty() && library.prebuilt.archives.empty()) {
    throw base::Error("PKG0002", fmt::format("the package '{}' has no library", library.package().name()),
                      "give it `sources` or `include` under [native]", library.package().manifest.name.span);
  }
  plan.install.can_be_shared = has_objects && !context.platform.is_static();
  if (context.request.library == project::Library::Shared) {
    add_shared(parts, context, plan);
  } else {
    add_static(parts, context, plan);
  }
  plan.goals.push_back(plan.artifacts.back().action);
}

}  // namespace rules
