// Reads the manifests of a build, each with what it takes from its own workspace.
#pragma once

#include <map>

#include "engine/engine.h"
#include "project/package.h"
#include "project/request.h"

namespace project {

Manifest read_root_manifest(engine::Engine& engine, const Request& request);

// `folder` is one of `member_folders(top)`.
Manifest read_member_manifest(const std::string& folder, const Manifest& top, engine::Engine& engine,
                              const Request& request);

// A dependency may be a member of another workspace, on this machine or in the repository that it came from.
class DependencyManifests {
 public:
  explicit DependencyManifests(engine::Engine& engine) : engine_(engine) {}

  // For a dynamic node. The package has its source and its folders. Nullopt if it has no manifest.
  std::optional<Manifest> read(const Package& package, const Dependency& declared);

 private:
  // `folder` is absolute, or starts at the top of what was fetched.
  std::optional<std::string> text_in(const Package& package, const std::string& folder,
                                     std::string_view name = manifest_name);
  const Manifest* workspace_in(const Package& package, const std::string& folder, const std::string& shown);

  engine::Engine& engine_;
  std::map<std::pair<std::string, std::string>, std::optional<Manifest>> tops_;  // by source and folder
};

}  // namespace project
