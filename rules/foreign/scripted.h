// A CMake project that a script builds, as a folder of its package's @gen.
#pragma once

#include "rules/context.h"

namespace rules {

struct ScriptedBuild {
  engine::ActionId action{};    // the step that says what is installed
  engine::AssembledTree files;  // by their paths in the folder; they have been built and published
};

// `files` show what the run may read of @gen. The node throws BLD0001 if an expected path is not installed.
engine::Future<ScriptedBuild> add_scripted_build(const project::Run& run, const Target& library,
                                                 const engine::Future<PackageFiles>& files,
                                                 const Context& context);

}  // namespace rules
