// Finds the libraries that a target uses: those that its `uses` names or, without that key, its package's
// [native] and all dependencies.
#pragma once

#include <deque>

#include "project/target_graph.h"

namespace project {

// Sets its `dependencies` and `exported`. Every target has been added to the graph. Throws PKG0021.
void connect_uses(Target& target, const TargetGraph& graph);

// Throws PKG0010.
void refuse_library_cycles(const std::deque<Target>& targets);

}  // namespace project
