// Applies unified diffs to a tree, in order. The output is the patched copy.
#pragma once

#include <vector>

#include "engine/action.h"

namespace actions {

// A patch's path is only what messages call it.
engine::Action patch_action(engine::TreeSource tree, std::vector<engine::Input> patches);

}  // namespace actions
