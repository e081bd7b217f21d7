// Runs a package's build.star. A script only declares, and all that it reads goes through the engine, so
// a build in which none of that has changed evaluates nothing.
#pragma once

#include <map>
#include <string>

#include "rules/component.h"
#include "rules/sources/sources.h"

namespace rules {

struct ScriptSetting {
  Steps& steps;
  Sources& sources;
  const Request& request;
  const Profile& profile;
  const std::map<const Package*, Component>& libraries;  // with those of the package's dependencies
};

bool has_script(const PackageFiles& files);
// Throws PKG0012 unless the root's manifest trusts every one of these.
void require_trust(const Package& root, const PackageList& with_scripts);
// Adds to the library's keys and declarations. Throws BLD0002, and engine::StepFailed.
void run_script(Component& library, const ScriptSetting& setting);

}  // namespace rules
