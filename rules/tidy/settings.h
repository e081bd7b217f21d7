// The .clang-tidy files of a project. clang-tidy looks for one in a source's folder and in those above, but a
// step sees no dot file of its package, and nothing around the package.
#pragma once

#include <set>
#include <string>

#include "rules/foreign/project.h"

namespace rules {

// These add the files to a compile's view. The first shows those in and above `folders` of the package.
void show_tidy_settings(const Root& package, const std::set<std::string>& folders, engine::Engine& engine,
                        engine::ViewSpec& mounts);
void show_tidy_settings(const ForeignProject& project, engine::ViewSpec& mounts);

// The files that apply to these absolute paths, from the project's root.
std::set<std::string> tidy_settings_for(const std::set<std::string>& sources, engine::Engine& engine);

}  // namespace rules
