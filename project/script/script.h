// Runs a package's build.star. A script only declares, and all that it reads goes through the engine, so
// a build in which none of that has changed evaluates nothing.
#pragma once

#include "project/configured_package.h"
#include "project/profile.h"
#include "project/request.h"
#include "project/sources/sources.h"

namespace project {

using FilesByPackage = std::map<const Package*, PackageFiles>;

struct ScriptInputs {
  actions::Registry& registry;
  Sources& sources;
  std::string profile_name;
  const Profile& profile;
  const FilesByPackage& files;  // of every package, with no tree open
  const Package& top;
  std::function<void(std::string_view line)> print;
};

bool has_script(const PackageFiles& files);

// Throws PKG0012 unless the root's manifest trusts every one of these.
void require_trust(const Package& root, const PackageList& with_scripts);

// For a dynamic node: the package with what its script and its `checks` add. A script that looks into a tree
// which has yet to be fetched is run again from its start. Throws BLD0002.
ConfiguredPackage run_script(ConfiguredPackage package, const ScriptInputs& inputs);

}  // namespace project
