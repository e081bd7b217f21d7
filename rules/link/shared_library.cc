#include "rules/link/shared_library.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/link/link.h"
#include "project/outputs/output_names.h"
#include "project/outputs/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/link/link.h"

namespace rules {
namespace {

std::shared_ptr<LinkInfo> without_objects(const LinkInfo& contents, LinkInfo::Role role) {
  return std::make_shared<LinkInfo>(LinkInfo{.target = contents.target,
                                             .sources = contents.sources,
                                             .files = contents.files,
                                             .prebuilt = contents.prebuilt,
                                             .role = role});
}

bool needs_cxx_runtime(const LinkParts& parts, const Context& context) {
  if (!context.toolchain.is_bundled() || context.platform.format != actions::Format::Elf) return false;
  actions::LinkLine needs;
  add_link_needs(parts, needs, context);
  return needs.has_cxx;
}

}  // namespace

BuiltDylib add_shared_link(const LinkParts& parts, const std::string& maker, const Context& context) {
  const Target& library = parts.back()->target;
  const project::SharedNames names = shared_names(library);
  const actions::LinkLine line{.output = names.file,
                               .import_library = names.import_library,
                               .shared = true,
                               .own_name = names.own_name,
                               .version = library.keys.so_version.value_or(Text()).value,
                               .allows_undefined = !context.request.checks_links};
  BuiltDylib dylib{.name = names.own_name,
                   .binary = add_toolchain_link(parts, {line, context.folder, maker}, context),
                   .maker = maker};
  base::append_new(dylib.names, actions::Words{names.file, names.own_name, names.link_name});
  const bool is_imported = !names.import_library.empty();
  dylib.linked = {fmt::format("{}/{}/{}", context.objects_folder(), library.package().name(),
                              is_imported ? names.import_library : names.own_name),
                  engine::Produced{dylib.binary.action, is_imported ? actions::import_library_output : 0}};
  return dylib;
}

LinkPart link_shared_library(const LinkPart& contents, const Context& context) {
  if (contents->own_dylib) return contents;
  const Target& library = contents->target;
  LinkParts parts = context.analysis.link_parts(library.dependencies);
  parts.push_back(contents);
  const std::shared_ptr<LinkInfo> linked = without_objects(*contents, LinkInfo::Role::SharedLibrary);
  linked->prebuilt.archives.clear();
  if (needs_cxx_runtime(parts, context)) {
    const auto with_runtime = std::make_shared<LinkInfo>(*contents);
    with_runtime->built_dylibs = linked->built_dylibs = {context.analysis.cxx_runtime().get()};
    parts.back() = with_runtime;
  }
  linked->built_dylibs.push_back(add_shared_link(parts, library.maker(), context));
  return linked;
}

BuiltDylib link_cxx_runtime(const Context& context) {
  const std::string name(actions::shared_cxx_runtime);
  const LinkRequest request{{.output = name,
                             .scratch = base::join(context.objects_folder(), "@@/c++"),
                             .shared = true,
                             .own_name = name,
                             .is_cxx_runtime = true,
                             .has_cxx = true,
                             .stripping = context.profile.stripping()},
                            context.folder,
                            std::string(project::cxx_runtime_maker)};
  engine::Action action = actions::link_action(context.toolchain, request.line, {},
                                               {{context.objects_folder(), engine::InputFolder{}}});
  publish_link(action, request, context);
  const engine::ActionId id =
      context.registry.add(std::move(action), {.is_third_party = true, .maker = request.maker});
  return {.name = name,
          .names = {name},
          .binary = {id},
          .linked = {base::join(request.line.scratch, name), engine::Produced{id}},
          .maker = request.maker};
}

LinkPart as_held(const LinkInfo& contents) {
  const std::shared_ptr<LinkInfo> held = without_objects(contents, LinkInfo::Role::InSharedLibrary);
  held->archive = contents.archive;
  held->searched_archives = contents.searched_archives;
  held->has_cxx = contents.has_cxx;
  return held;
}

std::vector<const BuiltDylib*> built_dylibs_of(const LinkParts& parts) {
  std::vector<const BuiltDylib*> all;
  // A loader searches them in this order, so a library comes before those that it uses.
  for (const LinkPart& part : parts | std::views::reverse) {
    for (const BuiltDylib& dylib : part->built_dylibs | std::views::reverse) {
      std::erase_if(all, [&](const BuiltDylib* other) { return other->name == dylib.name; });
      all.push_back(&dylib);
    }
  }
  return all;
}

void plan_dylib(const BuiltDylib& dylib, const Context& context, Plan& plan) {
  plan.goals.push_back(dylib.binary.action);
  plan.copies.insert(dylib.binary.copies.begin(), dylib.binary.copies.end());
  for (size_t i = 1; i < dylib.names.size(); ++i)
    plan.links[base::join(context.folder, dylib.names[i])] = {dylib.names[i - 1], dylib.maker};
}

void refuse_second_copies(const Targets& targets, const Context& context) {
  std::map<const Target*, const Target*> holders;
  for (const Target* shared : targets) {
    if (!shared->is_shared()) continue;
    for (const Target* library : held_by(*shared)) {
      const LinkInfo& contents = *context.analysis.link_info(*library).get();
      const auto [other, added] = holders.emplace(library, shared);
      if (added ||
          (!contents.archive && contents.searched_archives.empty() && contents.prebuilt.archives.empty()))
        continue;
      const project::TargetGraph& graph = context.targets;
      throw base::Error(
          {.code = "LNK0005",
           .message =
               fmt::format("the static library '{}' would be in both of the shared libraries '{}' and '{}'",
                           graph.label_of(*library), graph.label_of(*other->second), graph.label_of(*shared)),
           .help = fmt::format("set shared = true under [{}] in {}; or let only one of the two name it in "
                               "`uses`, and the other use that one",
                               library->table(), library->package().manifest_path()),
           .span = shared->name.span,
           .notes = {"each copy would have its own variables, and run its own constructors"}});
    }
  }
}

}  // namespace rules
