// Finds what earlier builds put in out/ and the manifest no longer makes.
//
// A build plans only what it is asked for, so each output is listed with its maker: a table of the manifest,
// or a form of the root's library. An output is stale if its maker is gone, or was planned without it.
// Whatever an action publishes belongs to the maker that it was added with.
#pragma once

#include "project/plan.h"
#include "project/project.h"

namespace project {

// The maker of the files of the root's library, in the form that the request asks for.
std::string library_maker(const Request& request, const Package& root);

// For a dynamic node, when the plan's goals have been built: removes stale outputs, and puts the plan's
// copies and links in place.
void publish(const Project& project, const Plan& plan);

}  // namespace project
