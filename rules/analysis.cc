#include "rules/analysis.h"

#include <fmt/core.h>

#include <algorithm>

#include "project/flags.h"
#include "rules/bindings.h"
#include "rules/compile.h"
#include "rules/language.h"
#include "rules/link/link_info.h"
#include "rules/pkg_config.h"
#include "rules/script/generators.h"
#include "rules/sources.h"

namespace rules {
namespace {

template <class Nodes, class Key, class Make>
typename Nodes::mapped_type memoised(Nodes& nodes, const Key& key, const Make& make) {
  if (const auto known = nodes.find(&key); known != nodes.end()) return known->second;
  const typename Nodes::mapped_type made = make();  // which may add to `nodes`
  return nodes.emplace(&key, made).first->second;
}

void require_supported(actions::ToolchainKind kind, const project::Profile& profile,
                       const project::Request& request) {
  const actions::Platform& platform = request.platform;
  const bool is_own = kind == actions::ToolchainKind::Host;
  const bool only_for_host = is_own || profile.compile.instrumentation != actions::Instrumentation::None;
  if ((!only_for_host || platform.is_host()) && (!is_own || platform.glibc == 0)) return;
  throw base::Error("BLD0004",
                    fmt::format("{} serves only {}, and the build is for {}",
                                is_own ? "the host toolchain" : "the profile '" + request.profile + "'",
                                actions::host_platform.triple, platform.name()),
                    is_own ? "build with `--toolchain zig`" : "build it without --target");
}

project::Profile profile_for(project::Profile profile, const project::Request& request,
                             const project::Manifest& root) {
  actions::CompileOptions& options = profile.compile;
  options.position_independent =
      request.library != project::Library::None || has_program(root, ProgramKind::Plugin);
  // Another compiler could not link an archive of bitcode.
  options.lto = options.lto && request.platform.format != actions::Format::MachO &&
                request.library != project::Library::Static;
  return profile;
}

bool names_gen(const Text& path) { return project::tree_named_by(path.value) == "gen"; }

}  // namespace

Analysis::Analysis(project::Project& project, Targets wanted)
    : project_(project),
      engine_(project.registry().engine()),
      targets_(project.targets().get()),
      wanted_(std::move(wanted)),
      host_(engine_) {
  const project::Request& request = project.request();
  for (const Target* target : wanted_)
    wanted_trees_[&target->package()].merge(trees_read_by(*target, request.platform));

  const project::Manifest& root = targets_.root_library().package().manifest;
  const auto kind = request.toolchain.value_or(root.toolchain.value_or(actions::ToolchainKind::Zig));
  require_supported(kind, project.profile(), request);
  // Every binary links these libraries, so only their needs decide whether the toolchain uses this machine.
  const bool uses_host = std::ranges::any_of(project::link_order({&targets_.root_library()}),
                                             [&](const Target* library) { return sees_host(*library); });
  toolchain_ = kind == actions::ToolchainKind::Zig
                   ? actions::zig_toolchain(project.registry(), host_, request.platform, uses_host)
                   : actions::host_toolchain(project.registry(), host_);
  context_.emplace(make_context({request.platform, profile_for(project.profile(), request, root), *toolchain_,
                                 project.output_folder()}));
  const std::string bindings = context_->bindings_folder();
  bindings_root_ = {
      "=bindings", bindings, bindings, engine_.folders().on_disk(bindings), engine::AssembledTree{}, true};
}

Analysis::~Analysis() = default;

Context Analysis::make_context(Configuration configuration) {
  return {std::move(configuration), project_.request(), targets_, *this, project_.registry(), host_};
}

// Tools are built in the same way for every profile and platform, so all builds share them.
const Context& Analysis::context_of(const Target& target) {
  if (target.kind != Target::Kind::Tool) return *context_;
  if (tool_context_) return *tool_context_;
  if (!context_->platform.is_host())
    tool_toolchain_ = actions::zig_toolchain(project_.registry(), host_, actions::host_platform, false);
  return tool_context_.emplace(make_context({actions::host_platform,
                                             {{.optimisation = 1}},
                                             tool_toolchain_ ? *tool_toolchain_ : *toolchain_,
                                             context_->folder}));
}

actions::Toolchain& Analysis::zig() {
  if (toolchain_->is_bundled()) return *toolchain_;
  if (!reading_toolchain_)
    reading_toolchain_ = actions::zig_toolchain(project_.registry(), host_, context_->platform, true);
  return *reading_toolchain_;
}

std::shared_ptr<const engine::ViewSpec> Analysis::archive_view() {
  if (archive_view_) return archive_view_;
  engine::ViewSpec mounts = toolchain_->mounts(false, {});
  mounts.push_back({context_->objects_folder(), engine::InputFolder{}});
  return archive_view_ = std::make_shared<const engine::ViewSpec>(std::move(mounts));
}

bool Analysis::sees_host(const Target& target) const {
  if (target.kind == Target::Kind::Tool) return asks_for_host(target.keys);
  if (!project_.request().platform.is_host()) return false;
  if (target.kind == Target::Kind::Library)
    return asks_for_host(target.keys) || target.owner->reads_system_header;
  return sees_host(*target.inherits.front()) ||
         (target.kind == Target::Kind::Program && asks_for_host(target.keys));
}

engine::Future<PackageFiles> Analysis::trees(const Package& package) {
  return memoised(trees_, package, [&] {
    return engine_.defer({}, [this, &package] {
      const PackageFiles& configured = targets_.library_of(package).owner->files;
      if (!package.is_root() && !package.is_fetched()) {
        engine_.publisher().link(configured.own().path, package.folder);
        project_.registry().show_as(configured.own().path, package.shown);
      }
      return with_trees(configured, wanted_trees_.at(&package), project_.sources(), project_.registry());
    });
  });
}

engine::Future<std::unique_ptr<const Generators>> Analysis::generators(const Package& package) {
  return memoised(generators_, package, [&] {
    return engine_.defer({trees(package).node()}, [this, &package] {
      return std::make_unique<const Generators>(targets_.library_of(package), trees(package).get(),
                                                *context_);
    });
  });
}

engine::Future<PackageFiles> Analysis::files(const Package& package) {
  return memoised(files_, package, [&] {
    return engine_.defer({generators(package).node()},
                         [this, &package] { return generators(package).get()->all_files(); });
  });
}

const PackageFiles& Analysis::known_files(const Package& package) const {
  for (const Nodes<Package, PackageFiles>* nodes : {&files_, &trees_}) {
    if (const auto known = nodes->find(&package); known != nodes->end() && known->second.is_ready())
      return known->second.get();
  }
  return targets_.library_of(package).owner->files;
}

// Only the generators of its package ask for a tool, so they are there by now.
engine::Future<PackageFiles> Analysis::files_of(const Target& target) {
  return target.kind == Target::Kind::Tool ? generators(target.package()).get()->files_for(target)
                                           : files(target.package());
}

const PackageFiles& Analysis::files_for_profile(const Context& context) {
  const Target& root = targets_.root_library();
  if (context.profile.flags.empty()) return root.owner->files;
  const PackageFiles& without_gen = trees(root.package()).get();
  const auto is_in_gen = [&](const project::PathInFlag& path) {
    return path.place && path.place->root == &without_gen.gen();
  };
  const bool needs_gen = std::ranges::any_of(
      resolve_flags(without_gen, context.profile.flags, actions::FlagsOf::Compile, engine_).paths, is_in_gen);
  return needs_gen ? files(root.package()).get() : without_gen;
}

engine::Future<CompileInfo> Analysis::compile_info(const Target& library) {
  return memoised(compile_infos_, library, [&] {
    const Future<PackageFiles> shown = std::ranges::any_of(library.keys.include, names_gen)
                                           ? files(library.package())
                                           : trees(library.package());
    return engine_.defer({shown.node()},
                         [&library, shown] { return make_compile_info(library, shown.get()); });
  });
}

engine::Future<SystemLibraries> Analysis::system_libraries(const Target& target) {
  return memoised(system_libraries_, target, [&] {
    return engine_.defer({}, [this, &target] { return ask_pkg_config(target, context_of(target)); });
  });
}

engine::Future<SourceInfo> Analysis::sources(const Target& target) {
  return memoised(sources_, target, [&] {
    const Future<PackageFiles> own = files_of(target);
    engine::NodeIds after{own.node(), system_libraries(target).node()};
    for (const Target* library : target.visible) after.push_back(compile_info(*library).node());
    for (const Target* sibling : target.inherits) after.push_back(sources(*sibling).node());
    return engine_.defer(std::move(after), [this, &target, own] {
      std::vector<const CompileInfo*> visible;
      for (const Target* library : target.visible) visible.push_back(&compile_info(*library).get());
      return make_source_info(target, own.get(), std::move(visible), system_libraries(target).get(),
                              context_of(target));
    });
  });
}

engine::Future<std::vector<Module>> Analysis::modules(const Target& target) {
  return memoised(modules_, target, [&] {
    const Future<SourceInfo> info = sources(target);
    return engine_.defer({info.node()},
                         [this, info] { return add_modules(info.get(), context_of(info.get().target)); });
  });
}

engine::Future<Compiled> Analysis::compiled(const Target& target) {
  return memoised(compiled_, target, [&] {
    const Future<SourceInfo> info = sources(target);
    return engine_.defer({info.node()},
                         [this, info] { return add_compiles(info.get(), context_of(info.get().target)); });
  });
}

engine::Future<LinkPart> Analysis::link_info(const Target& target) {
  return memoised(link_infos_, target, [&] {
    engine::NodeIds after{compiled(target).node()};
    for (const Target* member : target.members) after.push_back(compiled(*member).node());
    return engine_.defer(std::move(after), [this, &target] {
      return make_link_info(sources(target).get(), context_of(target));
    });
  });
}

LinkParts Analysis::link_parts(const Targets& targets) {
  const Targets order = project::link_order(targets);
  engine::NodeIds nodes;
  for (const Target* target : order) nodes.push_back(link_info(*target).node());
  engine_.require(nodes);
  LinkParts parts;
  for (const Target* target : order) parts.push_back(link_info(*target).get());
  return parts;
}

}  // namespace rules
