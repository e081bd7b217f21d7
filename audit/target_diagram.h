// The targets of a build as a diagram: what some of them use, or who uses them.
#pragma once

#include "audit/graph.h"
#include "project/target_graph.h"

namespace audit {

Diagram diagram_of(const project::TargetGraph& graph, const project::Targets& tops);
// Its edges lead from each target to its users.
Diagram diagram_of_users(const project::TargetGraph& graph, const project::Targets& used);

// The targets whose keys may reach a file, by its absolute path. It needs no build, so it errs towards more.
project::Targets targets_with_file(const project::TargetGraph& graph, const std::string& file);

}  // namespace audit
