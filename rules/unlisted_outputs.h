// Makes the list of outputs for an out/ that has none, from its state files, its journals and its layout.
#pragma once

#include <string_view>

#include "engine/output_list.h"

namespace rules {

// The maker of a program or a library in out/PROFILE/TRIPLE that no record names. It may be the user's, so
// no build removes it, and only `clean` does.
inline constexpr std::string_view unknown_maker = "unknown";

void adopt_outputs(const engine::Folders& folders, engine::OutputList& list);

}  // namespace rules
