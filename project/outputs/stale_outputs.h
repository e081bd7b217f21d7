// Finds what earlier builds put in out/ and the manifest no longer makes.
//
// A build plans only what it is asked for, so each output is listed with its maker: a table of the manifest,
// or a form of a library. An output is stale if its maker is gone, or was planned without it.
// Whatever an action publishes belongs to the maker that it was added with.
#pragma once

#include "project/plan.h"
#include "project/project.h"

namespace project {

// The makers that are no table of a manifest. Of a library's files, in the form that this build makes:
std::string library_maker(const Target& library);
std::string shared_form_maker(const Target& library);
std::string headers_maker(const Target& library);
// Of a run that not every build of its package makes, or that publishes its outputs:
std::string run_maker(const Package& package, const Run& run);
// Of all that a foreign project builds:
std::string project_maker(const Package& package);
inline constexpr std::string_view cxx_runtime_maker = "C++ runtime";

// For a dynamic node, when the plan's goals have been built: removes stale outputs, and puts the plan's
// copies and links in place.
void publish(const Project& project, const Plan& plan);

}  // namespace project
