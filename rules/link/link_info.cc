#include "rules/link/link_info.h"

#include <fmt/core.h>

#include "actions/archive/archive.h"
#include "project/outputs/output_names.h"
#include "project/outputs/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/link/link.h"
#include "rules/link/openmp.h"
#include "rules/link/prebuilt.h"

namespace rules {
namespace {

bool is_what_its_package_makes(const Target& library) {
  return library.package().is_member && !library.owner->is_for_build && !library.is_shared() &&
         library.siblings->programs_of(ProgramKind::Bin).empty();
}

// A library's objects form one archive. A linker needs its index only to search it.
engine::Input add_archive(const LinkInfo& library, const Context& context) {
  const Target& target = library.target;
  const std::string path =
      fmt::format("{}/{}/{}", context.objects_folder(), library.package().name(), archive_name(target));
  const bool is_published = publishes_archive(target, context);
  const bool with_index = is_what_its_package_makes(target) || !target.is_linked_whole() ||
                          target.is_in_shared_library || target.is_given_to_foreign ||
                          context.platform.format != actions::Format::Elf;
  std::vector<engine::Input> members;
  members.reserve(library.objects.size());
  for (const Object& object : library.objects) members.push_back(object.file);
  engine::Action action =
      actions::archive_action(context.toolchain, path, actions::with_distinct_names(std::move(members)),
                              with_index, context.analysis.archive_view(context));
  action.name = path;
  action.label = base::basename(path);
  action.policy.priority = actions::before_compiles;
  if (is_published) action.outputs.front().publish = path;
  return {path, engine::Produced{context.registry.add(std::move(action),
                                                      {.is_quiet = true, .maker = library_maker(target)})}};
}

void add_compiled(const Compiled& compiled, LinkInfo& info) {
  base::append(info.objects, compiled.objects);
  base::append_new(info.runtimes, compiled.runtimes);
  base::append(info.searched_archives, compiled.searched_archives);
  info.has_cxx |= compiled.has_cxx;
}

// A language that links by itself may make a shared library of the package's library. Every binary that links
// the package then takes that shared library.
LinkPart as_own_dylib(const LinkPart& library, const Context& context) {
  const std::string& package = library->package().name();
  const std::string file = "lib" + library->target.name.value + ".so";
  LinkParts parts = context.analysis.link_parts(library->target.dependencies);
  parts.push_back(library);
  std::optional<Binary> binary = add_language_link(
      parts, {{.output = file, .shared = true}, context.folder, library->target.maker()}, context);
  if (!binary) return library;

  const auto linked = std::make_shared<LinkInfo>(*library);
  const std::string root = "=linked";
  linked->files = library->files.with_open_root(
      {root,
       fmt::format("{}/{}/={}", context.folder, engine::generated_folder,
                   library->target.is_native() ? package : library->target.full_name()),
       context.folder, context.engine().folders().on_disk(context.folder),
       engine::AssembledTree{{{file, {binary->action}}}}},
      context.engine());
  const RootedPath dylib{linked->files.roots().at(root).get(), file};
  linked->prebuilt.dylibs.push_back({dylib, dylib, file, library->target.keys.sources.front().span});
  linked->own_dylib = std::move(binary);
  // Its C is inside it. A second copy in a program would have variables of its own.
  linked->archive.reset();
  linked->objects.clear();
  return linked;
}

}  // namespace

bool publishes_archive(const Target& library, const Context& context) {
  return is_what_its_package_makes(library) && library.owner->is_chosen &&
         library.form == project::Library::None && context.request.goal == project::Goal::Build;
}

LinkPart make_link_info(const SourceInfo& info, const Context& context) {
  const Target& target = info.target;
  const auto made =
      std::make_shared<LinkInfo>(LinkInfo{target, info, info.files, find_prebuilt(info, context)});
  add_compiled(context.analysis.compiled(target).get(), *made);
  for (const Target* member : target.members) add_compiled(context.analysis.compiled(*member).get(), *made);
  for (const Language* language : languages()) add_compiled(language->compile_modules(info, context), *made);
  add_openmp_if_asked(*made, context);
  if (target.kind != Target::Kind::Library) return made;
  if (!made->objects.empty()) made->archive = add_archive(*made, context);
  return links_by_itself(*made) ? as_own_dylib(made, context) : made;
}

}  // namespace rules
