#include "rules/analysis.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "actions/compile/discoveries.h"
#include "actions/link/strip.h"
#include "actions/paths.h"
#include "project/flags.h"
#include "rules/bindings.h"
#include "rules/c/modules/interfaces.h"
#include "rules/compile.h"
#include "rules/foreign/analysis.h"
#include "rules/foreign/infos.h"
#include "rules/language.h"
#include "rules/link/link_info.h"
#include "rules/link/program.h"
#include "rules/link/shared_library.h"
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

void require_supported(const project::Profile& profile, const project::Request& request) {
  const actions::Platform& platform = request.platform;
  const bool is_own = platform.toolchain == "host" && !platform.has_own_compiler;
  const bool only_for_host = is_own || profile.compile.instrumentation != actions::Instrumentation::None;
  if ((!only_for_host || platform.is_host()) && (!is_own || platform.glibc == 0)) return;
  throw base::Error("BLD0004",
                    fmt::format("{} serves only {}, and the build is for {}",
                                is_own ? "the host toolchain" : "the profile '" + request.profile + "'",
                                actions::host_platform().triple, platform.name()),
                    is_own ? "build with `--toolchain zig`" : "build it without --target");
}

project::Profile profile_for(project::Profile profile, const project::Request& request,
                             const project::TargetGraph& graph) {
  const auto is_archived = [&](const Target* library) {
    return library->form == project::Library::Static && may_be_installed(*library);
  };
  actions::CompileOptions& options = profile.compile;
  // In a workspace, the targets themselves say so.
  options.position_independent =
      request.library != project::Library::None && !graph.packages().is_workspace();
  options.codeview = actions::makes_pdb(request.platform, profile.stripping());
  // Another compiler could not link an archive of bitcode.
  const bool makes_archive = request.goal == project::Goal::Install
                                 ? std::ranges::any_of(graph.libraries(), is_archived)
                                 : request.library == project::Library::Static;
  options.lto = options.lto && request.platform.format != actions::Format::MachO && !makes_archive;
  return profile;
}

bool names_gen(const Text& path) { return project::tree_named_by(path.value) == "gen"; }

}  // namespace

Analysis::Analysis(project::Project& project, Targets wanted, const Targets& reachable)
    : project_(project),
      engine_(project.registry().engine()),
      targets_(project.targets().get()),
      wanted_(std::move(wanted)),
      host_(engine_),
      discoveries_(std::make_unique<const actions::CompileDiscoveries>(project.registry())) {
  const project::Request& request = project.request();
  for (const Target* target : reachable) {
    TreeNames& names =
        wanted_trees_.try_emplace(target->owner, trees_read_by(target->siblings->native())).first->second;
    names.merge(trees_read_by(*target));
  }

  foreign_ = std::make_unique<ForeignAnalysis>(*this, engine_, reachable);
  cxx_modules_ = std::make_unique<CxxModules>(*this);
  require_supported(project.profile(), request);
  // Every binary links these libraries, so only their needs decide whether the toolchain uses this machine.
  const bool uses_host = std::ranges::any_of(targets_.common_libraries(),
                                             [&](const Target* library) { return sees_host(*library); });
  toolchain_ =
      request.platform.toolchain == "host" || request.platform.has_own_compiler
          ? actions::external_toolchain(project.registry(), host_, request.platform, project.toolchain())
          : actions::zig_toolchain(project.registry(), host_, request.platform, uses_host,
                                   project.toolchain());
  context_.emplace(make_context({request.platform, profile_for(project.profile(), request, targets_),
                                 *toolchain_, project.output_folder()}));
  const std::string bindings = context_->bindings_folder();
  bindings_root_ = {
      "=bindings", bindings, bindings, engine_.folders().on_disk(bindings), engine::AssembledTree{}, true};
}

Analysis::~Analysis() = default;

Context Analysis::make_context(Configuration configuration) {
  return {std::move(configuration), project_.request(), targets_, *this, project_.registry(), host_};
}

// Tools are built in the same way for every profile and platform, so all builds share them.
Context Analysis::make_tool_context(std::string folder) {
  if ((!context_->platform.is_host() || !project::is_built_in_toolchain(context_->platform.toolchain)) &&
      !tool_toolchain_)
    tool_toolchain_ = actions::zig_toolchain(project_.registry(), host_, actions::host_platform(), false);
  return make_context({actions::host_platform(), project_.build_profile(),
                       tool_toolchain_ ? *tool_toolchain_ : *toolchain_, std::move(folder)});
}

const Context& Analysis::context_of(const ConfiguredPackage& package) {
  if (!package.is_for_build) return *context_;
  return build_context_ ? *build_context_
                        : build_context_.emplace(make_tool_context(std::string(actions::build_tools_folder)));
}

const Context& Analysis::context_of(const Target& target) {
  if (target.kind != Target::Kind::Tool || target.owner->is_for_build) return context_of(*target.owner);
  return tool_context_ ? *tool_context_ : tool_context_.emplace(make_tool_context(context_->folder));
}

actions::Toolchain& Analysis::zig() {
  if (toolchain_->is_bundled()) return *toolchain_;
  if (!actions::bundled_platform_for(context_->platform)) {
    throw base::Error("BLD0004",
                      fmt::format("bindings need the headers of the bundled toolchain, which has none for {}",
                                  context_->platform.name()),
                      "move `bindings` to the layers of other targets");
  }
  if (!reading_toolchain_)
    reading_toolchain_ = actions::zig_toolchain(project_.registry(), host_, context_->platform, true);
  return *reading_toolchain_;
}

std::shared_ptr<const engine::ViewSpec> Analysis::archive_view(const Context& context) {
  std::shared_ptr<const engine::ViewSpec>& view = archive_views_[&context];
  if (view) return view;
  engine::ViewSpec mounts = context.toolchain.mounts(false, {});
  mounts.push_back({context.objects_folder(), engine::InputFolder{}});
  return view = std::make_shared<const engine::ViewSpec>(std::move(mounts));
}

bool Analysis::sees_host(const Target& target) const {
  if (target.kind == Target::Kind::Tool) return asks_for_host(target.keys);
  if (!target.owner->platform.is_host()) return false;
  const auto asks = [](const Target* each) {
    if (each->is_foreign()) return !each->package().manifest.foreign->keys.system.empty();
    return each->kind != Target::Kind::CLibrary &&
           (asks_for_host(each->keys) || (each->is_native() && each->owner->reads_system_header));
  };
  return asks(&target) || std::ranges::any_of(target.inherits, asks);
}

engine::Future<PackageFiles> Analysis::trees(const ConfiguredPackage& package) {
  return memoised(trees_, package, [&] {
    return engine_.defer({}, [this, &package] {
      const Root& own = package.files.own();
      if (own.path != package.package().shown) project::link_into_out(own, project_.registry());
      return with_trees(package.files, wanted_trees_.at(&package), project_.sources(), project_.registry());
    });
  });
}

engine::Future<std::unique_ptr<const Generators>> Analysis::generators(const ConfiguredPackage& package) {
  return memoised(generators_, package, [&] {
    return engine_.defer({trees(package).node()}, [this, &package] {
      return std::make_unique<const Generators>(
          targets_.targets_of(package.package(), package.is_for_build).native(), trees(package).get(),
          context_of(package));
    });
  });
}

engine::Future<PackageFiles> Analysis::files(const ConfiguredPackage& package) {
  return memoised(files_, package, [&] {
    return engine_.defer({generators(package).node()},
                         [this, &package] { return generators(package).get()->all_files(); });
  });
}

const PackageFiles& Analysis::known_files(const ConfiguredPackage& package) const {
  for (const Nodes<ConfiguredPackage, PackageFiles>* nodes : {&files_, &trees_}) {
    if (const auto known = nodes->find(&package); known != nodes->end() && known->second.is_ready())
      return known->second.get();
  }
  return package.files;
}

engine::Future<PackageFiles> Analysis::files_of(const Target& target) {
  if (target.program == nullptr || target.siblings->script_programs.empty()) return files(*target.owner);
  return memoised(target_files_, target, [&] {
    return engine_.defer({generators(*target.owner).node()}, [this, &target] {
      std::optional<PackageFiles> own = generators(*target.owner).get()->files_for(target);
      return own ? *own : files(*target.owner).get();
    });
  });
}

const PackageFiles& Analysis::files_for_profile(const Context& context) {
  const ConfiguredPackage& top = *targets_.top().owner;
  const auto lists = context.profile.compile_flag_lists();
  if (std::ranges::all_of(lists, [](const Texts* flags) { return flags->empty(); })) return top.files;
  const PackageFiles& without_gen = trees(top).get();
  const auto is_in_gen = [&](const project::PathInFlag& path) {
    return path.place && path.place->root == &without_gen.gen();
  };
  const bool needs_gen = std::ranges::any_of(lists, [&](const Texts* flags) {
    return std::ranges::any_of(resolve_flags(without_gen, *flags, actions::FlagsOf::Compile, engine_).paths,
                               is_in_gen);
  });
  return needs_gen ? files(top).get() : without_gen;
}

engine::Future<CompileInfo> Analysis::compile_info(const Target& library) {
  return memoised(compile_infos_, library, [&] {
    if (library.is_foreign())
      return engine_.defer(
          {}, [this, &library] { return foreign_compile_info(library, foreign_->usage(library).get()); });
    const Future<PackageFiles> shown =
        std::ranges::any_of(library.keys.include, names_gen) ? files(*library.owner) : trees(*library.owner);
    return engine_.defer({shown.node()},
                         [&library, shown] { return make_compile_info(library, shown.get()); });
  });
}

engine::Future<SystemLibraries> Analysis::system_libraries(const Target& target) {
  return memoised(system_libraries_, target, [&] {
    return engine_.defer({}, [this, &target] {
      return target.is_foreign() ? SystemLibraries{.link_flags = foreign_->usage(target).get().link_flags}
                                 : ask_pkg_config(target, context_of(target));
    });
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
      SourceInfo info = make_source_info(target, own.get(), std::move(visible), context_of(target));
      add_inherited(info, context_of(target));
      return info;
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
      if (target.is_foreign())
        return foreign_link_info(sources(target).get(), foreign_->usage(target).get(), context_of(target));
      return make_link_info(sources(target).get(), context_of(target));
    });
  });
}

engine::Future<LinkPart> Analysis::shared_library(const Target& library) {
  return memoised(shared_libraries_, library, [&] {
    return engine_.defer({link_info(library).node()}, [this, &library] {
      return link_shared_library(link_info(library).get(), context_of(library));
    });
  });
}

engine::Future<Linked> Analysis::program(const Target& program) {
  return memoised(programs_, program, [&] {
    return engine_.defer({link_info(program).node()}, [this, &program] {
      if (program.is_foreign_program())
        return foreign_program(program, *foreign_->steps(program.siblings->native()).get());
      return link_program(program, context_of(program));
    });
  });
}

engine::Future<BuiltDylib> Analysis::cxx_runtime() {
  if (!cxx_runtime_) cxx_runtime_ = engine_.defer({}, [this] { return link_cxx_runtime(*context_); });
  return *cxx_runtime_;
}

LinkParts Analysis::link_parts(const Targets& targets) {
  const Targets order = project::link_order(targets);
  std::vector<Future<LinkPart>> infos;
  engine::NodeIds nodes;
  std::unordered_set<const Target*> held;
  for (const Target* target : order) {
    nodes.push_back(
        infos.emplace_back(target->is_shared() ? shared_library(*target) : link_info(*target)).node());
    if (!target->is_shared()) continue;
    for (const Target* library : held_by(*target)) held.insert(library);
  }
  engine_.require(nodes);
  LinkParts parts;
  for (const Future<LinkPart>& info : infos) {
    LinkPart& part = parts.emplace_back(info.get());
    if (!held.contains(&part->target)) continue;
    LinkPart& known = held_parts_[&part->target];
    if (!known) known = as_held(*part);
    part = known;
  }
  return parts;
}

}  // namespace rules
