// The first two phases of a build, as dynamic nodes: resolve the packages, and configure their targets.
#pragma once

#include "project/request.h"
#include "project/target_graph.h"

namespace project {

// It must outlive the build. A node runs only when something needs it.
class Project {
 public:
  Project(actions::Registry& registry, Manifest top, Request request);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;
  ~Project() = default;

  actions::Registry& registry() const { return registry_; }
  const Request& request() const { return request_; }
  const Profile& profile() const { return profile_; }
  // For tools and [build-dependencies], which are built the same under every profile.
  const Profile& build_profile() const { return build_profile_; }
  // out/PROFILE/TRIPLE.
  const std::string& output_folder() const { return folder_; }
  Sources& sources() { return sources_; }

  const engine::Future<Packages>& packages() const { return packages_; }
  const engine::Future<TargetGraph>& targets() const { return targets_; }

  // For a dynamic node. It is empty for zig and $CC.
  const actions::DeclaredToolchain& fetch_toolchain();
  // The same, once that has returned.
  const actions::DeclaredToolchain& toolchain() const { return toolchain_; }

  // Fetches every source from a URL or from git that any manifest of the build names, and saves the lock.
  engine::Future<std::vector<SourceArchive>> fetch_archives();

  // For a dynamic node: saves the lock, once each git tree that these targets read has its commit.
  void lock_trees_of(const Targets& targets);

  // Fetches every source that the platform reads, and the starting package's `trees` besides, and saves the
  // lock.
  engine::Future<std::vector<LockChange>> fetch_all(const TreeNames& trees = {});

 private:
  engine::Future<TargetGraph> configure();
  void finish_configuring(ConfiguredPackage& package);
  std::map<const Package*, TreeNames> trees_to_fetch(const TreeNames& more_of_start);

  actions::Registry& registry_;
  engine::Engine& engine_;
  Request request_;
  Profile profile_;
  Profile build_profile_;
  std::string folder_;
  Sources sources_;
  actions::DeclaredToolchain toolchain_;
  engine::Future<Packages> packages_;
  engine::Future<TargetGraph> targets_;
};

}  // namespace project
