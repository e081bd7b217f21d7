// A dyndep file, which a step of the build writes. It gives edges the inputs and outputs that only their
// sources show, such as the modules that a unit imports.
#pragma once

#include <string_view>

#include "ninja/graph.h"

namespace ninja {

// Adds what the text of `file` says to the edges that name the file. Call it once for each file. Throws
// BLD0014, which always has a place.
void load_dyndep(Graph& graph, const Node& file, std::string_view text);

}  // namespace ninja
