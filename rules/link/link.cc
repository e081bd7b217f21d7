#include "rules/link/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/link/link.h"
#include "actions/paths.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/link/link_help.h"
#include "rules/link/prebuilt.h"
#include "rules/link/side_files.h"
#include "rules/sources.h"

namespace rules {
namespace {

// A part's flags may name any file of its package, such as a linker script.
engine::ViewSpec roots_seen_by(const LinkParts& parts, const Context& context) {
  std::map<std::string, const Root*> roots;
  for (const LinkPart& part : parts) {
    const bool has_flags = !part->target.keys.link_flags.empty() || part->target.keys.version_script ||
                           (part->package().is_root() && !context.profile.link_flags.empty());
    TreeNames names;
    if (has_flags) {
      names = trees_named_by(part->target.keys);
      names.insert({"", "gen"});
      names.insert(part->target.owner->script.trees.begin(), part->target.owner->script.trees.end());
      if (part->package().is_root()) names.merge(trees_named_by(context.profile));
    }
    for (const RootedPath& archive : part->prebuilt.archives) names.insert(archive.root->name);
    for (const RootedPath& folder : part->prebuilt.folders) names.insert(folder.root->name);
    for (const SharedLibrary& dylib : part->prebuilt.dylibs) names.insert(dylib.linked.root->name);
    for (const auto& [name, root] : part->files.roots()) {
      if (names.contains(name)) roots.emplace(root->path, root.get());
    }
  }
  engine::ViewSpec mounts;
  for (const auto& [path, root] : roots) mounts.push_back({path, root->source});
  return mounts;
}

void add_export_table(const LinkInfo& part, actions::LinkLine& line) {
  const Native& native = part.target.keys;
  for (const project::Export& entry : native.exports)
    line.exports.push_back({entry.symbol.value, entry.name});
  if (native.version_script)
    line.version_script = actions::as_argument(part.files.file(*native.version_script).path());
}

// What zig's runtime lacks of libatomic. It locks all but the aligned words.
constexpr std::string_view lock_free_source = R"(
#define TEXT(name) #name
#define PREFIX(name) TEXT(name)
_Bool is_lock_free(__SIZE_TYPE__, void*) __asm__(PREFIX(__USER_LABEL_PREFIX__) "__atomic_is_lock_free");
__attribute__((weak, visibility("hidden"))) _Bool is_lock_free(__SIZE_TYPE__ size, void* place) {
  return size <= sizeof place && (size & (size - 1)) == 0 && ((__UINTPTR_TYPE__)place & (size - 1)) == 0;
}
)";

void add_own_objects(const LinkParts& parts, actions::LinkLine& line, std::vector<engine::Input>& inputs,
                     const Context& context) {
  const bool is_product = line.purpose == actions::LinkLine::Purpose::Product;
  const auto add = [&](const std::string& name, std::string_view source) {
    return inputs.emplace_back(add_own_object(base::join(line.scratch, name), std::string(source), context))
        .path;
  };
  if (is_product) {
    for (const Runtime* runtime : runtimes_of(parts)) {
      line.library_flags.push_back(add(std::string(runtime->name) + ".o",
                                       line.shared ? runtime->library_start : runtime->program_start));
      if (!line.shared) line.flags.emplace_back(runtime->program_flag);
    }
  }
  if (context.toolchain.is_bundled() && std::ranges::count(line.library_flags, "-latomic") > 0)
    line.archives.push_back(
        add(line.output + (is_product ? "" : ".check") + "/lock-free.o", lock_free_source));
}

// The objects and the libraries of the parts.
void add_contents(const LinkParts& parts, actions::LinkLine& line, std::vector<engine::Input>& inputs) {
  for (const LinkPart& part : parts) {
    if (part->archive) {
      line.whole_archives.push_back(inputs.emplace_back(*part->archive).path);
    } else {
      for (const Object& object : part->objects)
        line.objects.push_back(inputs.emplace_back(object.file).path);
    }
    for (const RootedPath& searched : part->prebuilt.folders)
      line.flags.push_back("-L" + actions::as_argument(searched.path()));
    for (const RootedPath& archive : part->prebuilt.archives)
      line.archives.push_back(actions::as_argument(archive.path()));
  }
  if (line.objects.empty() && line.whole_archives.empty() && line.archives.empty()) {
    const Target& main = parts.back()->target;
    throw base::Error("PKG0002", fmt::format("[{}] has no sources", main.table()),
                      "add sources = [\"src/*.c\"]", main.name.span);
  }
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (dylib.is_linked) line.dylibs.push_back(actions::as_argument(dylib.linked.path()));
    line.finds_neighbours = true;
  }
}

}  // namespace

actions::Words profile_link_flags(const Context& context) {
  if (context.profile.link_flags.empty()) return {};
  return resolve_flags(context.analysis.files(context.targets.root_library().package()).get(),
                       context.profile.link_flags, actions::FlagsOf::Link, context.engine())
      .words;
}

std::vector<const Runtime*> runtimes_of(const LinkParts& parts) {
  std::vector<const Runtime*> runtimes;
  for (const LinkPart& part : parts) {
    for (const Language* language : part->runtimes)
      base::append_new(runtimes, std::vector{language->runtime()});
  }
  return runtimes;
}

NamedPaths add_link_needs(const LinkParts& parts, actions::LinkLine& line, const Context& context) {
  NamedPaths named;
  for (const LinkPart& part : parts) {
    const project::ResolvedFlags flags =
        resolve_flags(part->files, part->target.keys.link_flags, actions::FlagsOf::Link, context.engine());
    base::append(line.flags, flags.words);
    for (const project::PathInFlag& path : flags.paths) {
      if (path.place) named.emplace(path.place->path(), std::pair(&part->package(), *path.place));
    }
    base::append_new(line.host_folders, part->sources.system.folders);
    line.has_cxx |= part->has_cxx;
    line.sees_host |= part->sources.sees_host;
  }
  for (const LinkPart& part : parts | std::views::reverse) {
    for (const Text& name : part->target.keys.libs) {
      // Either name means the toolchain's own C++ library.
      const bool is_cxx = name.value == "stdc++" || name.value == "c++";
      line.has_cxx |= is_cxx;
      if (!is_cxx) base::append_new(line.library_flags, actions::Words{"-l" + name.value});
    }
    base::append(line.library_flags, part->sources.system.link_flags);
  }
  for (const Runtime* runtime : runtimes_of(parts)) runtime->add_to(line, context);
  return named;
}

void keep_maps(engine::Action& link, const Context& context) {
  const std::string maps = base::join(base::join(context.folder, actions::audit_folder), "maps");
  const std::string_view place =
      base::parent(base::below(context.folder, link.outputs.front().publish).value_or(""));
  for (engine::Output& output : link.outputs | std::views::drop(1)) {
    if (output.name.ends_with(".map")) output.publish = base::join(base::join(maps, place), output.name);
  }
}

bool links_by_itself(const LinkInfo& part) {
  return std::ranges::any_of(part.sources.sources,
                             [](const SourceFile& source) { return source.language->links_by_itself(); });
}

std::optional<Binary> add_language_link(const LinkParts& parts, const LinkRequest& request,
                                        const Context& context) {
  for (const Language* language : languages()) {
    if (!language->links_by_itself() || sources_in(*language, parts.back()->sources).empty()) continue;
    if (std::optional<Binary> binary = language->link(parts, request, context)) return binary;
  }
  return std::nullopt;
}

Binary add_toolchain_link(const LinkParts& parts, LinkRequest request, const Context& context) {
  actions::LinkLine& line = request.line;
  const std::string& folder = request.folder;
  const LinkInfo& main = *parts.back();
  const bool is_product = line.purpose == actions::LinkLine::Purpose::Product;
  const actions::CompileOptions& options = context.profile.compile;
  line.scratch =
      fmt::format("{}/{}/{}/@@link", context.objects_folder(), main.package().name(), main.target.table());
  line.flags = profile_link_flags(context);
  line.instrumentation = options.instrumentation;
  line.optimisation = options.optimisation;
  line.lto = options.lto;
  line.strip = context.profile.strip;
  add_link_needs(parts, line, context);
  if (line.shared) add_export_table(main, line);
  const SideFiles side_files(main.target, line, folder, context);

  std::vector<engine::Input> inputs = std::move(request.inputs);
  add_own_objects(parts, line, inputs, context);
  add_contents(parts, line, inputs);

  engine::ViewSpec mounts = roots_seen_by(parts, context);
  mounts.push_back({context.objects_folder(), engine::InputFolder{}});
  engine::Action action = actions::link_action(context.toolchain, line, std::move(inputs), std::move(mounts));
  if (is_product) action.outputs.front().publish = base::join(folder, line.output);
  if (line.shared && !line.import_library.empty())
    action.outputs.back().publish = base::join(folder, line.import_library);
  if (is_product) keep_maps(action, context);
  side_files.add_output(action);
  action.name = std::string(action.kind) + " " + base::join(folder, line.output);
  action.label = line.output;
  action.policy.priority = actions::before_compiles;
  action.policy.searches = true;
  const auto explain = [parts, shared = line.shared, &context](actions::Explanation& explanation,
                                                               std::string_view log,
                                                               const engine::Failure& failure) {
    explain_link({parts, shared, failure, context}, log, explanation);
  };
  const engine::ActionId id = context.registry.add(
      std::move(action), {.foreign = !is_product,
                          .explainer = std::make_shared<const actions::Explainer>(explain),
                          .maker = request.maker});
  return {id, side_files.copies(id, context)};
}

}  // namespace rules
