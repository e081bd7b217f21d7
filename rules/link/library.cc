#include "rules/link/library.h"

#include <fmt/core.h>

#include <ranges>

#include "actions/archive/archive.h"
#include "actions/compile/headers.h"
#include "actions/d/ldc.h"
#include "rules/flags.h"
#include "rules/link/link.h"
#include "rules/link/prebuilt.h"
#include "rules/units.h"

namespace rules {
namespace {

using actions::Format;

// A linker's map knows a member only by its name. Every object's ends in ".o", and none of these does.
std::vector<engine::Input> with_distinct_names(std::vector<engine::Input> objects) {
  base::TextMap<size_t> seen;
  for (engine::Input& object : objects) {
    if (const size_t count = ++seen[std::string(base::basename(object.path))]; count > 1)
      object.path += fmt::format(".{}", count);
  }
  return objects;
}

// The library, and those whose headers its users see.
Components exposed_by(const Component& library, const Context& context) {
  std::vector<Edge> edges = library.package().dependencies;
  std::erase_if(edges, [](const Edge& edge) { return !edge.declared->is_public; });
  Components exposed{&library};
  for (const Package* package : visible_through(edges)) exposed.push_back(&context.libraries.at(package));
  return exposed;
}

// Libraries are found through the run path. DLLs, and any other file that a program needs, lie beside it.
std::string installed_path(const std::string& name) {
  const bool is_library = name.ends_with(".so") || base::contains(name, ".so.") || name.ends_with(".dylib") ||
                          name.ends_with(".a") || name.ends_with(".lib");
  return (is_library ? "lib/" : "bin/") + name;
}

engine::Input::Content archive_to_merge(const Place& archive, const Context& context) {
  engine::Input::Content content = PackageFiles::content(archive);
  if (base::MappedFile(context.engine().path_of(content)).bytes().starts_with("!<thin>\n")) {
    throw base::Error("LNK0004",
                      fmt::format("'{}' is a thin archive, which only names its members", archive.label()),
                      "a static library must hold them; make the archive again without ar's `T` or `--thin`");
  }
  return content;
}

// The flags as they work from any folder. With `plan`, the files that they name are installed too.
actions::Words flags_for_users(actions::Words flags, const Components& parts, const Context& context,
                               Plan* plan) {
  std::map<std::string, std::pair<const Component*, Place>, std::less<>> places;
  for (const Component* part : parts) {
    for (const PathInFlag& path :
         resolve_flags(*part->files, part->native.link_flags, actions::FlagsOf::Link, context.engine())
             .paths) {
      if (path.place) places.emplace(path.place->path(), std::pair(part, *path.place));
    }
  }
  const std::vector<actions::FlagPath> paths = actions::paths_in_flags(flags, actions::FlagsOf::Link);
  for (const actions::FlagPath& path : paths | std::views::reverse) {
    const auto found =
        places.find(base::RelativePath::parse(path.in(flags)).value_or(base::RelativePath()).str());
    if (found == places.end() || path.in(flags).starts_with('/') || path.use == actions::PathUse::Output)
      continue;
    const auto& [part, place] = found->second;
    std::string spelt = place.disk();
    if (plan != nullptr && place.root->tree &&
        place.root->tree->find(place.inner).type == base::FileType::File) {
      const std::string name = base::join(part->package().name(), place.spelling());
      const std::string installed = fmt::format("lib/{}/{}", parts.back()->package().name(), name);
      const std::string copy = fmt::format("{}/@@needs/{}", context.objects_folder(), name);
      plan->copies[copy] = {PackageFiles::content(place)};
      plan->shipment.files[installed] = copy;
      spelt = prefix_mark + installed;
    }
    flags[path.word].replace(path.start, path.size, spelt);
  }
  return flags;
}

void add_static(const Components& parts, const Context& context, Plan& plan) {
  const std::string& name = parts.back()->package().name();
  actions::LinkLine needs;
  add_link_needs(parts, needs, context);
  const actions::CarriedRuntime runtime = context.toolchain.carried_runtime(needs.has_cxx);
  std::vector<engine::Input::Content> archives;
  for (const Component* part : parts) {
    if (part->archive) archives.push_back(part->archive->content);
    for (const Place& archive : part->archives) archives.push_back(archive_to_merge(archive, context));
  }
  base::append(archives, runtime.archives);
  if (std::ranges::any_of(parts, &Component::needs_d_runtime)) {
    const std::string start = context.objects_folder() + "/@@/d-start";
    engine::ViewSpec view = context.toolchain.mounts(false, {});
    view.push_back({context.objects_folder(), engine::InputFolder{}});
    engine::Action packed =
        actions::archive_action(context.toolchain, start + ".a",
                                {add_own_object(start + ".o", std::string(actions::d_start_source), context)},
                                true, std::make_shared<const engine::ViewSpec>(std::move(view)));
    packed.name = packed.label = start + ".a";
    archives.emplace_back(engine::Produced{context.steps.add(std::move(packed), {})});
    needs.flags.emplace_back("-Wl,--wrap=main");
  }
  const std::string file = "lib" + name + ".a";
  engine::Action action = actions::merge_action(context.toolchain, file, archives);
  Artifact& artifact = plan.artifacts.emplace_back("library", name, base::join(context.folder, file));
  action.name = action.outputs.front().publish = artifact.path;
  artifact.action = context.steps.add(std::move(action), {.verb = "Archiving"});

  InstalledLibrary& installed = *plan.shipment.library;
  installed.file = installed_path(file);
  plan.shipment.files[installed.file] = artifact.path;
  for (const Component* part : parts) {
    for (const Place& folder : part->library_folders) installed.link_args.push_back("-L" + folder.disk());
  }
  base::append(installed.link_args, needs.library_flags);
  base::append_new(installed.link_args, runtime.link_args);
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (!dylib.is_linked) continue;
    const bool imported = dylib.linked.path() != dylib.file.path();
    const std::string linked = imported ? std::string(base::basename(dylib.linked.inner)) : dylib.name;
    const std::string path = base::join(context.folder, linked);
    if (imported) plan.copies[path] = {PackageFiles::content(dylib.linked)};
    plan.shipment.files[installed.dylibs.emplace_back(installed_path(linked))] = path;
    artifact.link_args.push_back(context.engine().folders().on_disk(path));
  }
  base::append(artifact.link_args, flags_for_users(needs.flags, parts, context, nullptr));
  base::append(artifact.link_args, installed.link_args);
  const actions::Words flags = flags_for_users(needs.flags, parts, context, &plan);
  installed.link_args.insert(installed.link_args.begin(), flags.begin(), flags.end());
}

// The file, the name that programs find it by, and the name that links find it by.
actions::Words shared_names(const Component& library, const actions::Target& target) {
  const std::string& name = library.package().name();
  if (target.format == Format::Pe) return actions::Words(3, name + ".dll");
  const auto versioned = [&](const std::string& version) {
    const std::string suffix = version.empty() ? "" : "." + version;
    return target.format == Format::MachO ? fmt::format("lib{}{}.dylib", name, suffix)
                                          : fmt::format("lib{}.so{}", name, suffix);
  };
  const std::string version = library.native.so_version.value_or(Text()).value;
  return {versioned(version), versioned(version.substr(0, version.find('.'))), versioned("")};
}

void add_shared(const Components& parts, const Context& context, Plan& plan) {
  const Package& package = parts.back()->package();
  require_shared(context, package.manifest.name.span);
  if (const std::optional<engine::ActionId> made = parts.back()->pascal_library) {
    const std::string& file = parts.back()->dylibs.back().name;
    plan.shipment.library->file = installed_path(file);
    plan.artifacts.push_back({.kind = "shared-library",
                              .name = package.name(),
                              .path = base::join(context.folder, file),
                              .action = *made});
    return;
  }
  const actions::Words names = shared_names(*parts.back(), context.target);
  actions::LinkLine line{.output = names[0],
                         .shared = true,
                         .own_name = names[1],
                         .version = parts.back()->native.so_version.value_or(Text()).value,
                         .allows_undefined = !context.request.checks_links};
  InstalledLibrary& installed = *plan.shipment.library;
  installed.file = installed_path(line.output);
  if (context.target.format == Format::Pe) {
    line.import_library = "lib" + package.name() + ".dll.a";
    installed.import_library = installed_path(line.import_library);
    plan.shipment.files[installed.import_library] = base::join(context.folder, line.import_library);
  }
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string path = base::join(context.folder, names[i]);
    if (i > 0 && names[i] != names[i - 1]) plan.links[path] = names[i - 1];
    plan.shipment.files[installed_path(names[i])] = path;
  }
  plan.artifacts.push_back({.kind = "shared-library",
                            .name = package.name(),
                            .path = base::join(context.folder, names[0]),
                            .action = add_link(parts, line, context.folder, context, {}, &plan)});
}

}  // namespace

void add_archive(Component& library, const Context& context, bool publish,
                 const std::shared_ptr<const engine::ViewSpec>& view) {
  if (library.objects.empty()) return;
  const std::string& name = library.package().name();
  const std::string path = fmt::format("{}/{}/lib{}.a", context.objects_folder(), name, name);
  const bool with_index = publish || context.target.format != Format::Elf;
  engine::Action action = actions::archive_action(context.toolchain, path,
                                                  with_distinct_names(library.objects), with_index, view);
  action.name = path;
  action.label = base::basename(path);
  action.policy.weight = before_compiles;
  if (publish) action.outputs.front().publish = path;
  library.archive = {path, engine::Produced{context.steps.add(std::move(action), {})}};
}

std::map<std::string, Place> public_headers(const Component& library) {
  std::vector<Place> folders;
  std::vector<Place> files;
  for (const Text& text : library.native.include) {
    const Place& folder = folders.emplace_back(library.files->folder(text));
    if (!library.native.headers.empty()) continue;
    for (const base::FolderEntry& file :
         folder.root->tree->glob(base::join(folder.inner, "**"), nullptr, {}, PackageFiles::Names::All)) {
      // C++ headers may have no ending, which says nothing in a folder that is not for headers alone.
      const bool is_bare = base::extension(file.name).empty() && base::basename(folder.inner) == "include";
      if ((actions::is_header(file.name) || is_bare) &&
          folder.root->tree->find(file.name).type == base::FileType::File)
        files.push_back({folder.root, file.name});
    }
  }
  for (const Text& pattern : library.native.headers)
    base::append(files, library.files->glob(pattern, PackageFiles::Names::All));
  // As the compiler would find them: the first folder wins.
  std::map<std::string, Place> headers;
  for (const Place& folder : folders) {
    for (const Place& file : files) {
      if (const auto inner = base::below(folder.inner, file.inner); inner && folder.root == file.root)
        headers.emplace(*inner, file);
    }
  }
  for (const Place& file : files) {
    const auto holds = [&](const Place& folder) {
      return folder.root == file.root && base::below(folder.inner, file.inner);
    };
    if (std::ranges::none_of(folders, holds)) headers.emplace(base::basename(file.inner), file);
  }
  return headers;
}

std::vector<engine::Input> add_dylibs(const Components& parts, const std::string& folder,
                                      const Context& context, Plan& plan) {
  std::vector<engine::Input> files;
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    const engine::Input& file =
        files.emplace_back(base::join(folder, dylib.name), PackageFiles::content(dylib.file));
    const auto [other, added] = plan.copies.emplace(file.path, Copy{file.content, true, dylib.file.path()});
    if (other->second.origin != dylib.file.path()) {
      throw base::Error("BLD0006",
                        fmt::format("two shared libraries would lie in {} as '{}'", folder, dylib.name),
                        "keep one, under [native]", dylib.declared);
    }
    if (folder == context.folder) plan.shipment.files[installed_path(dylib.name)] = file.path;
  }
  return files;
}

void require_shared(const Context& context, const base::Span& declared) {
  if (!context.target.is_static()) return;
  throw base::Error(
      "BLD0004",
      fmt::format("a build for {} is static, and has no shared libraries or plugins", context.target.name()),
      "build a static library, or build for another target", declared);
}

void add_library(const Components& parts, const Context& context, Plan& plan) {
  const std::string headers = base::join(context.folder, "include");
  InstalledLibrary& installed = plan.shipment.library.emplace();
  for (const Component* library : exposed_by(*parts.back(), context)) {
    base::append(installed.defines, values_of(library->native.public_defines));
    for (const auto& [name, file] : public_headers(*library)) {
      const std::string path = base::join(headers, name);
      plan.copies.emplace(path, Copy{PackageFiles::content(file)});
      plan.shipment.files["include/" + name] = path;
    }
  }
  add_dylibs(parts, context.folder, context, plan);
  const bool has_objects =
      std::ranges::any_of(parts, [](const Component* part) { return part->archive || part->pascal_library; });
  const Component& library = *parts.back();
  if (!has_objects && plan.shipment.files.empty() && library.archives.empty()) {
    throw base::Error("PKG0002", fmt::format("the package '{}' has no library", library.package().name()),
                      "give it `sources` or `include` under [native]", library.package().manifest.name.span);
  }
  plan.shipment.can_be_shared = has_objects && !context.target.is_static();
  if (context.request.library == Library::Shared) {
    add_shared(parts, context, plan);
  } else {
    add_static(parts, context, plan);
  }
  plan.goals.push_back(plan.artifacts.back().action);
}

}  // namespace rules
