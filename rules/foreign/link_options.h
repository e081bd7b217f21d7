// What the options on a foreign project's link line need of Tenon under the bundled toolchain, beyond what
// clang does for them: OpenMP's library, a start object, or an explanation.
#pragma once

#include "actions/foreign/tool_call.h"
#include "rules/foreign/project.h"

namespace rules {

bool links_openmp(const actions::ToolCall& call, const ForeignProject& project);

// Has the link take the copy of OpenMP's library at the top of the build folder.
void take_openmp_from_build(actions::ToolCall& link);

// Adds the object that -municode or -pg needs to the link's arguments, and returns what shows it.
std::optional<engine::ViewMount> add_start_object(actions::ToolCall& link, const ForeignProject& project);

// For a failed link: says which of its options the toolchain lacks, if any.
void explain_link_options(const actions::Words& arguments, const ForeignProject& project,
                          base::Diagnostic& diagnostic);

}  // namespace rules
