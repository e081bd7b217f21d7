#include "rules/link/link.h"

#include <fmt/core.h>

#include <ranges>

#include "actions/d/ldc.h"
#include "actions/link/link.h"
#include "actions/paths.h"
#include "rules/flags.h"
#include "rules/link/link_help.h"
#include "rules/link/prebuilt.h"
#include "rules/link/side_files.h"
#include "rules/units.h"

namespace rules {
namespace {

// A part's flags may name any file of its package, such as a linker script.
engine::ViewSpec roots_seen_by(const Components& parts, const Context& context) {
  std::map<std::string, const Root*> roots;
  for (const Component* part : parts) {
    const bool has_flags = !part->native.link_flags.empty() || part->native.version_script ||
                           (part->package().is_root() && !context.profile.link_flags.empty());
    TreeNames names;
    if (has_flags) {
      names = trees_named_by(part->native);
      names.insert({"", "gen"});
      names.insert(part->script.trees.begin(), part->script.trees.end());
      if (part->package().is_root()) names.merge(trees_named_by(context.profile));
    }
    for (const Place& archive : part->archives) names.insert(archive.root->name);
    for (const Place& folder : part->library_folders) names.insert(folder.root->name);
    for (const SharedLibrary& dylib : part->dylibs) names.insert(dylib.linked.root->name);
    for (const auto& [name, root] : part->files->roots()) {
      if (names.contains(name)) roots.emplace(root.path, &root);
    }
  }
  engine::ViewSpec mounts;
  for (const auto& [path, root] : roots) mounts.push_back({path, root->source});
  return mounts;
}

void add_export_table(const Component& component, actions::LinkLine& line) {
  const Native& native = component.native;
  for (const Export& entry : native.exports) line.exports.push_back({entry.symbol.value, entry.name});
  if (native.version_script)
    line.version_script = actions::as_argument(component.files->file(*native.version_script).path());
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

}  // namespace

actions::Words profile_link_flags(const Context& context) {
  return resolve_flags(*context.root_library().files, context.profile.link_flags, actions::FlagsOf::Link,
                       context.engine())
      .words;
}

void add_link_needs(const Components& parts, actions::LinkLine& line, const Context& context) {
  for (const Component* part : parts) {
    base::append(
        line.flags,
        resolve_flags(*part->files, part->native.link_flags, actions::FlagsOf::Link, context.engine()).words);
    base::append_new(line.host_folders, part->host_folders);
    line.has_cxx |= part->has_cxx();
    line.sees_host |= part->sees_host;
  }
  for (const Component* part : parts | std::views::reverse) {
    for (const Text& name : part->native.libs) {
      // Either name means the toolchain's own C++ library.
      const bool is_cxx = name.value == "stdc++" || name.value == "c++";
      line.has_cxx |= is_cxx;
      if (!is_cxx) base::append_new(line.library_flags, actions::Words{"-l" + name.value});
    }
    base::append(line.library_flags, part->pkg_libs);
  }
  if (std::ranges::any_of(parts, &Component::needs_d_runtime)) {
    actions::Ldc(context.engine().reads(), context.host).add_runtime(line);
    line.sees_host = true;
  }
}

engine::ActionId add_link(const Components& parts, actions::LinkLine line, const std::string& folder,
                          const Context& context, std::vector<engine::Input> more, Plan* plan) {
  const Component& main = *parts.back();
  const bool is_product = line.purpose == actions::LinkLine::Purpose::Product;
  const actions::CompileOptions& options = context.profile.compile;
  line.scratch =
      fmt::format("{}/{}/{}/@@link", context.objects_folder(), main.package().name(), main.table());
  line.flags = profile_link_flags(context);
  line.instrumentation = options.instrumentation;
  line.optimisation = options.optimisation;
  line.lto = options.lto;
  line.strip = context.profile.strip;
  add_link_needs(parts, line, context);
  if (line.shared) add_export_table(main, line);
  const SideFiles side_files(main, line, folder, context);

  std::vector<engine::Input> inputs = std::move(more);
  if (is_product && std::ranges::any_of(parts, &Component::needs_d_runtime)) {
    const std::string source(line.shared ? actions::d_load_source : actions::d_start_source);
    line.library_flags.push_back(
        inputs.emplace_back(add_own_object(line.scratch + "/d-start.o", source, context)).path);
    if (!line.shared) line.flags.emplace_back("-Wl,--wrap=main");
  }
  if (context.toolchain.is_bundled() && std::ranges::count(line.library_flags, "-latomic") > 0) {
    const std::string path =
        fmt::format("{}/{}{}/lock-free.o", line.scratch, line.output, is_product ? "" : ".check");
    line.archives.push_back(
        inputs.emplace_back(add_own_object(path, std::string(lock_free_source), context)).path);
  }
  for (const Component* part : parts) {
    for (const engine::Input& input : part->archive ? std::vector{*part->archive} : part->objects) {
      (part->archive ? line.whole_archives : line.objects).push_back(input.path);
      inputs.push_back(input);
    }
    for (const Place& searched : part->library_folders)
      line.flags.push_back("-L" + actions::as_argument(searched.path()));
    for (const Place& archive : part->archives) line.archives.push_back(actions::as_argument(archive.path()));
  }
  if (line.objects.empty() && line.whole_archives.empty() && line.archives.empty()) {
    throw base::Error("PKG0002", fmt::format("[{}] has no sources", main.table()),
                      "add sources = [\"src/*.c\"]",
                      main.program != nullptr ? main.program->name.span : main.package().manifest.name.span);
  }
  for (const SharedLibrary& dylib : dylibs_of(parts)) {
    if (dylib.is_linked) line.dylibs.push_back(actions::as_argument(dylib.linked.path()));
    line.finds_neighbours = true;
  }

  engine::ViewSpec mounts = roots_seen_by(parts, context);
  mounts.push_back({context.objects_folder(), engine::InputFolder{}});
  engine::Action action = actions::link_action(context.toolchain, line, std::move(inputs), std::move(mounts));
  if (is_product) action.outputs.front().publish = base::join(folder, line.output);
  if (line.shared && !line.import_library.empty())
    action.outputs.back().publish = base::join(folder, line.import_library);
  if (is_product) context.keep_maps(action);
  side_files.add_output(action);
  action.name = action.kind + " " + base::join(folder, line.output);
  action.label = line.output;
  action.policy.weight = before_compiles;
  action.policy.searches = true;
  const auto explain = [parts, shared = line.shared, &context](Explanation& explanation, std::string_view log,
                                                               const engine::Failure& failure) {
    explain_link({parts, shared, failure, context}, log, explanation);
  };
  const engine::ActionId id =
      context.steps.add(std::move(action), {.verb = is_product ? "Linking" : "",
                                            .foreign = !is_product,
                                            .explainer = std::make_shared<const Explainer>(explain)});
  if (plan != nullptr) side_files.add_copies(id, context, *plan);
  return id;
}

}  // namespace rules
