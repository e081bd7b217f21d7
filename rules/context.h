// What a rule is given beside its target: a configuration, and the Analysis that has other targets' infos.
#pragma once

#include "actions/registry.h"
#include "actions/toolchain/toolchain.h"
#include "project/profile.h"
#include "rules/infos.h"

namespace rules {

// A build has one for the requested targets, one for scripts' own tools, and one for [build-dependencies].
struct Configuration {
  const actions::Platform& platform;
  project::Profile profile;
  actions::Toolchain& toolchain;
  std::string folder;  // out/PROFILE/TRIPLE

  std::string bindings_folder() const { return folder + "/bindings"; }
  std::string objects_folder() const { return folder + "/obj"; }
  // Unasked. The link that the compiles need would hide the folder of a profile that is called "out".
  bool precompiles() const {
    return profile.precompiles && toolchain.is_bundled() && !platform.is_bare_metal() &&
           !folder.starts_with("out/out/");
  }
  bool measures_coverage() const {
    return profile.compile.instrumentation == actions::Instrumentation::Coverage;
  }
};

class Analysis;

struct Context : Configuration {
  const project::Request& request;
  const project::TargetGraph& targets;
  Analysis& analysis;
  actions::Registry& registry;
  actions::HostFiles& host;

  engine::Engine& engine() const { return registry.engine(); }
};

}  // namespace rules
