// The build folder as the steps of a foreign project leave it, and what the user gets of it.
//
// Sources and headers go to the build folder's own place, where editors and debuggers look for them. All else
// of a member's, but for the tools' own records, goes to out/PROFILE/TRIPLE at the same path.
#pragma once

#include "rules/foreign/steps.h"

namespace rules {

// These are for dynamic nodes. The first does not wait for a build that may fail.
void publish_configured_sources(const Steps& steps);

// Waits for these steps. Warns of two that write one file, if neither comes after the other.
void plan_built_files(const Steps& steps, const StepList& built, bool with_binaries, Plan& plan);

// For `tenon run`, if the project compiles paths of the sandbox into its programs; see
// actions::fixed_paths_folder.
void plan_fixed_paths(Steps& steps, Plan& plan);

// Where the user finds a file of the build folder.
std::string published_path(const ForeignProject& project, std::string_view inner);

// Its entries for compile_commands.json, each after a comma.
std::string foreign_editor_entries(Steps& steps);

}  // namespace rules
