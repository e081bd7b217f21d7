// compile_commands.json, for clangd and its kin. It names local files where the user keeps them.
#pragma once

#include <optional>
#include <vector>

#include "rules/component.h"

namespace rules {

// The file is in out/, with a link to it beside the manifest. A warning if something else has that name.
std::optional<base::Diagnostic> write_compile_commands(const std::vector<const Component*>& components,
                                                       const Context& context);

}  // namespace rules
