// Checks the folders that a tool searches, since it passes over one that it cannot see, and may then take
// another header or library of the same name.
#pragma once

#include <vector>

#include "rules/context.h"

namespace rules {

// Of the target's include lists and flags, and for the root's library those of the profile too. Throws
// PKG0002 for a folder that exists and that no step could search. Returns a warning for each that is absent.
std::vector<base::Diagnostic> check_search_folders(const SourceInfo& info, const Context& context);

}  // namespace rules
