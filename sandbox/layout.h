// The fewest placements that make a view appear: a folder with nothing hidden below it is placed whole,
// and any other is rebuilt from its visible entries.
#pragma once

#include <cstdint>
#include <vector>

#include "sandbox/protocol.h"
#include "sandbox/view.h"

namespace sandbox {

struct Layout {
  uint64_t id = 0;  // differs between any two layouts of a process
  std::vector<Placement> placements;
};

// The folder that commands `start` in is always rebuilt, so that `..` from it stays in the view on a stage.
Layout lay_out(View& view, std::string_view start);

}  // namespace sandbox
