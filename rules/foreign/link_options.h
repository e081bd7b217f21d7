// What the options on a foreign project's link line need of Tenon under the bundled toolchain, beyond what
// clang does for them: OpenMP's library, a start object, or an explanation.
#pragma once

#include "actions/foreign/tool_call.h"
#include "rules/foreign/project.h"

namespace rules {

bool links_openmp(const actions::ToolCall& call, const ForeignProject& project);

// Adds to the link's arguments OpenMP's library, and the object that -municode or -pg needs. Returns the
// mounts that show them.
engine::ViewSpec add_implied_files(actions::ToolCall& link, const ForeignProject& project);

// For a failed link: says which of its options the toolchain lacks, if any.
void explain_link_options(const actions::Words& arguments, const ForeignProject& project,
                          base::Diagnostic& diagnostic);

}  // namespace rules
