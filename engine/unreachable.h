// Finds a file that an action looked for, and that the user can reach but the action cannot: one behind a
// link that leads out of the view, or in a folder that may not be searched. A compiler would pass over such a
// file in silence, and might take another of the same name.
#pragma once

#include <optional>

#include "base/diagnostic.h"
#include "engine/action.h"
#include "sandbox/command.h"

namespace engine {

// BLD0013, if the action's tool searches and there is such a file. A link's target is in the key, so no
// result that is stored under a key has met one.
std::optional<base::Diagnostic> find_unreachable(const Action& action, sandbox::View& view,
                                                 const sandbox::Observation& observation);

}  // namespace engine
