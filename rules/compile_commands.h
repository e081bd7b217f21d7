// compile_commands.json, for clangd and its kin. It names local files where the user keeps them.
#pragma once

#include <optional>
#include <vector>

#include "rules/component.h"

namespace rules {

// The file is in out/.
void write_compile_commands(const std::vector<const Component*>& components, const Context& context);

// Puts a link to it beside the manifest, if that folder can be written. A note if something else has the
// name.
std::optional<base::Diagnostic> link_compile_commands(engine::Engine& engine);

}  // namespace rules
