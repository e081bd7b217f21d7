#include "rules/link/link.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "actions/link/link.h"
#include "actions/link/strip.h"
#include "actions/paths.h"
#include "actions/toolchain/link_options.h"
#include "rules/analysis.h"
#include "rules/c/language.h"
#include "rules/link/link_help.h"
#include "rules/link/prebuilt.h"
#include "rules/link/shared_library.h"
#include "rules/sources.h"

namespace rules {
namespace {

// A part's flags may name any file of its package, such as a linker script.
engine::ViewSpec roots_seen_by(const LinkParts& parts, const Context& context) {
  std::map<std::string, const Root*> roots;
  const auto add = [&](const PackageFiles& files, const TreeNames& names) {
    for (const auto& [name, root] : files.roots()) {
      if (names.contains(name)) roots.insert_or_assign(root->path, root.get());
    }
  };
  const auto named_by = [](const Target& target) {
    TreeNames names = trees_named_by(target.keys);
    names.insert({"", "gen"});
    names.insert(target.owner->script.trees.begin(), target.owner->script.trees.end());
    return names;
  };
  if (const Target& top = context.targets.top(); !context.profile.link_flags.empty())
    add(context.analysis.files(*top.owner).get(), named_by(top));
  for (const LinkPart& part : parts) {
    const Native& keys = part->target.keys;
    const bool has_flags =
        part->role == LinkInfo::Role::Contents && (!keys.link_flags.empty() || keys.version_script);
    TreeNames names = has_flags ? named_by(part->target) : TreeNames();
    for (const RootedPath& archive : part->prebuilt.archives) names.insert(archive.root->name);
    for (const RootedPath& folder : part->prebuilt.folders) names.insert(folder.root->name);
    for (const SharedLibrary& dylib : part->prebuilt.dylibs) names.insert(dylib.linked.root->name);
    add(part->files, names);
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

[[noreturn]] void refuse_option(const actions::RefusedOption& refused, const LinkParts& parts,
                                const Context& context) {
  base::Diagnostic diagnostic = refused.diagnostic;
  Texts flags = context.profile.link_flags;
  for (const LinkPart& part : parts) base::append(flags, part->target.keys.link_flags);
  const auto flag = std::ranges::find(flags, refused.word, &Text::value);
  diagnostic.span = flag != flags.end() ? flag->span : parts.back()->target.name.span;
  throw base::Error(diagnostic);
}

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
  if (!context.toolchain.is_bundled()) return;
  const actions::LinkOptions options = actions::read_link_options(context.platform, line);
  if (!options.refused.empty()) refuse_option(options.refused.front(), parts, context);
  const std::string folder = line.output + (is_product ? "" : ".check");
  if (!options.start_source.empty() && is_product)
    line.archives.push_back(add(folder + "/start.o", options.start_source));
  if (std::ranges::count(line.library_flags, "-latomic") > 0)
    line.archives.push_back(add(folder + "/lock-free.o", lock_free_source));
}

// The objects and the libraries of the parts.
void add_contents(const LinkParts& parts, actions::LinkLine& line, std::vector<engine::Input>& inputs) {
  for (const LinkPart& part : parts) {
    const bool is_held = part->role == LinkInfo::Role::InSharedLibrary;
    // A shared library must never get a second copy.
    const bool is_left_out = is_held && parts.back()->target.is_shared();
    actions::Words& searched_archives = is_held ? line.late_archives : line.archives;
    if (part->archive && is_linked_whole(*part, parts)) {
      line.whole_archives.push_back(inputs.emplace_back(*part->archive).path);
    } else if (part->archive && !is_left_out) {
      const std::string& path = part->archive->path;
      searched_archives.push_back(inputs
                                      .emplace_back(fmt::format("{}{}{}", base::parent(path),
                                                                actions::needed_folder, base::basename(path)),
                                                    part->archive->content)
                                      .path);
    } else {
      for (const Object& object : part->objects)
        line.objects.push_back(inputs.emplace_back(object.file).path);
    }
    for (const engine::Input& archive : part->searched_archives) {
      // Projects that use another each name its archives.
      if (is_left_out || std::ranges::count(inputs, archive.path, &engine::Input::path) > 0) continue;
      (is_held || base::contains(archive.path, actions::needed_folder) ? searched_archives
                                                                       : line.whole_archives)
          .push_back(inputs.emplace_back(archive).path);
    }
    for (const RootedPath& searched : part->prebuilt.folders)
      line.flags.push_back("-L" + actions::as_argument(searched.path()));
    for (const RootedPath& archive : part->prebuilt.archives) {
      if (!is_left_out) searched_archives.push_back(actions::as_argument(archive.path()));
    }
  }
  for (const BuiltDylib* dylib : built_dylibs_of(parts)) {
    line.dylibs.push_back(inputs.emplace_back(dylib->linked).path);
    line.loads_cxx_runtime |= dylib->name == actions::shared_cxx_runtime;
    line.finds_neighbours = true;
  }
  if (line.objects.empty() && line.whole_archives.empty() && line.archives.empty() && line.dylibs.empty()) {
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
  return resolve_flags(context.analysis.files(*context.targets.top().owner).get(), context.profile.link_flags,
                       actions::FlagsOf::Link, context.engine())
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
    const project::ResolvedFlags flags = part->role != LinkInfo::Role::Contents
                                             ? project::ResolvedFlags()
                                             : resolve_flags(part->files, part->target.keys.link_flags,
                                                             actions::FlagsOf::Link, context.engine());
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
    for (const Text& name : part->target.keys.frameworks)
      line.library_flags.insert(line.library_flags.end(), {"-framework", name.value});
    base::append(line.library_flags, part->sources.system.link_flags);
  }
  for (const Runtime* runtime : runtimes_of(parts)) runtime->add_to(line, context);
  return named;
}

bool is_linked_whole(const LinkInfo& part, const LinkParts& parts) {
  return part.role == LinkInfo::Role::Contents &&
         (part.target.is_linked_whole() || &part == parts.back().get());
}

void publish_link(engine::Action& link, const LinkRequest& request, const Context& context) {
  const actions::LinkLine& line = request.line;
  link.name = std::string(link.kind) + " " + base::join(request.folder, line.output);
  link.label = line.output;
  link.policy.priority = actions::before_compiles;
  if (line.purpose != actions::LinkLine::Purpose::Product) return;
  link.outputs.front().publish = base::join(request.folder, line.output);
  if (line.shared && !line.import_library.empty())
    link.outputs[actions::import_library_output].publish = base::join(request.folder, line.import_library);
  const std::string maps = fmt::format("{}/{}/maps", context.folder, actions::audit_folder);
  const std::string_view place = base::below(context.folder, request.folder).value_or("");
  for (engine::Output& output : link.outputs | std::views::drop(1)) {
    if (output.name.ends_with(".map")) output.publish = base::join(base::join(maps, place), output.name);
    if (actions::is_symbols_name(output.name))
      output.publish =
          base::join(line.stripping == actions::Stripping::Split ? request.folder : base::join(maps, place),
                     output.name);
  }
}

Binary register_link(engine::Action link, const LinkRequest& request, const SideFiles& side_files,
                     bool is_third_party, const actions::Explainer& explain, const Context& context) {
  publish_link(link, request, context);
  if (!request.label.empty()) link.label = request.label;
  side_files.add_output(link);
  const engine::ActionId id =
      context.registry.add(std::move(link), {.is_third_party = is_third_party,
                                             .explainer = std::make_shared<const actions::Explainer>(explain),
                                             .maker = request.maker});
  return {id, side_files.copies(id, context)};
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
  line.stripping = is_product ? context.profile.stripping() : actions::Stripping::None;
  add_link_needs(parts, line, context);
  if (line.shared) add_export_table(main, line);
  const SideFiles side_files(main.target, line, folder, context);

  std::vector<engine::Input> inputs = std::move(request.inputs);
  add_own_objects(parts, line, inputs, context);
  add_contents(parts, line, inputs);

  engine::ViewSpec mounts = roots_seen_by(parts, context);
  mounts.push_back({context.objects_folder(), engine::InputFolder{}});
  // A tool links the libraries of [build-dependencies].
  if (main.target.kind == Target::Kind::Tool && parts.size() > 1 &&
      context.folder != actions::build_tools_folder)
    mounts.push_back(
        {context.analysis.context_of(parts.front()->target).objects_folder(), engine::InputFolder{}});
  engine::Action action = actions::link_action(context.toolchain, line, std::move(inputs), std::move(mounts));
  action.policy.searches = true;
  const auto explain = [parts, shared = line.shared, &context](actions::Explanation& explanation,
                                                               std::string_view log,
                                                               const engine::Failure& failure) {
    explain_link({parts, shared, failure, context}, log, explanation);
  };
  return register_link(std::move(action), request, side_files, !is_product, explain, context);
}

}  // namespace rules
