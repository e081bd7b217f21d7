// The dynamic nodes that lower targets. There is one for each phase of each target, made when it is first
// asked for, and each waits only for the nodes that it reads:
//
//   trees -> generators -> files ----> sources -> compiled -> link info -> shared library or program
//     `-> compile info of a library ---^   `-> modules ---^
//
// So a target's compiles wait for another package's generators only if it includes what those make.
#pragma once

#include <map>
#include <memory>

#include "project/project.h"
#include "rules/context.h"

namespace actions {
class CompileDiscoveries;
}

namespace rules {

class CxxModules;
class ForeignAnalysis;
class Generators;

// It must outlive the build, since the explainers of failed actions read its values.
class Analysis {
 public:
  template <class T>
  using Future = engine::Future<T>;

  // `wanted` are the libraries, each after its dependencies, and then the programs. Only the targets in
  // `reachable` can have a tree fetched or a file generated. Throws BLD0004 and ENV0002 if no toolchain
  // serves.
  Analysis(project::Project& project, Targets wanted, const Targets& reachable);
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;
  ~Analysis();

  const Targets& wanted() const { return wanted_; }
  const Context& context() const { return *context_; }
  const Context& context_of(const Target& target);

  ForeignAnalysis& foreign() const { return *foreign_; }
  CxxModules& cxx_modules() const { return *cxx_modules_; }

  // Headers are read with the bundled libclang, whichever toolchain compiles.
  actions::Toolchain& zig();

  // The folder of bound modules, for naming one as a source. It is never open.
  const Root& bindings_root() const { return bindings_root_; }

  // What an archiver sees. All archives of a configuration share it, and so its preparation.
  std::shared_ptr<const engine::ViewSpec> archive_view(const Context& context);

  const actions::CompileDiscoveries& discoveries() const { return *discoveries_; }

  bool sees_host(const Target& target) const;

  // Of a wanted package: its files with its trees open, the same with @gen, and its generators.
  Future<PackageFiles> trees(const ConfiguredPackage& package);
  Future<PackageFiles> files(const ConfiguredPackage& package);
  Future<std::unique_ptr<const Generators>> generators(const ConfiguredPackage& package);
  // The same as `files`, unless the target is a tool or names what is made from a program.
  Future<PackageFiles> files_of(const Target& target);
  // As much as is known now, for a message.
  const PackageFiles& known_files(const ConfiguredPackage& package) const;

  Future<CompileInfo> compile_info(const Target& library);
  Future<SystemLibraries> system_libraries(const Target& target);
  Future<SourceInfo> sources(const Target& target);
  Future<std::vector<Module>> modules(const Target& target);
  Future<Compiled> compiled(const Target& target);
  Future<LinkPart> link_info(const Target& target);
  // These add links.
  Future<LinkPart> shared_library(const Target& library);
  Future<Linked> program(const Target& program);
  Future<BuiltDylib> cxx_runtime();

  // These throw engine::NotReady. The first gives the top's files as far as the profile's flags name them.
  const PackageFiles& files_for_profile(const Context& context);
  LinkParts link_parts(const Targets& targets);

 private:
  template <class Key, class T>
  using Nodes = std::unordered_map<const Key*, Future<T>>;

  const Context& context_of(const ConfiguredPackage& package);
  Context make_tool_context(std::string folder);
  Context make_context(Configuration configuration);

  project::Project& project_;
  engine::Engine& engine_;
  const project::TargetGraph& targets_;
  Targets wanted_;
  std::unordered_map<const ConfiguredPackage*, TreeNames> wanted_trees_;

  Root bindings_root_;
  actions::HostFiles host_;
  std::unique_ptr<actions::Toolchain> toolchain_;
  std::unique_ptr<actions::Toolchain> tool_toolchain_;
  std::unique_ptr<actions::Toolchain> reading_toolchain_;
  std::map<const Context*, std::shared_ptr<const engine::ViewSpec>> archive_views_;
  std::unique_ptr<const actions::CompileDiscoveries> discoveries_;
  std::optional<Context> context_;
  std::optional<Context> tool_context_;
  std::optional<Context> build_context_;

  std::unique_ptr<ForeignAnalysis> foreign_;
  std::unique_ptr<CxxModules> cxx_modules_;
  Nodes<ConfiguredPackage, PackageFiles> trees_;
  Nodes<ConfiguredPackage, PackageFiles> files_;
  Nodes<ConfiguredPackage, std::unique_ptr<const Generators>> generators_;
  Nodes<Target, CompileInfo> compile_infos_;
  Nodes<Target, SystemLibraries> system_libraries_;
  Nodes<Target, SourceInfo> sources_;
  Nodes<Target, std::vector<Module>> modules_;
  Nodes<Target, Compiled> compiled_;
  Nodes<Target, PackageFiles> target_files_;
  Nodes<Target, LinkPart> link_infos_;
  Nodes<Target, LinkPart> shared_libraries_;
  Nodes<Target, Linked> programs_;
  std::optional<Future<BuiltDylib>> cxx_runtime_;
  std::unordered_map<const Target*, LinkPart> held_parts_;
};

}  // namespace rules
