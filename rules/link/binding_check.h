// A link that uses every bound function, to warn of those that nothing defines.
#pragma once

#include "rules/context.h"

namespace rules {

struct BindingCheck {
  engine::ActionId link{};
  base::TextMap<base::Span> declared;  // by symbol
};

// Nullopt if the parts bind nothing. It waits for their modules.
std::optional<BindingCheck> add_binding_check(const LinkParts& parts, const Context& context);

// When the links have run.
std::vector<base::Diagnostic> missing_functions(const std::vector<BindingCheck>& checks,
                                                const Context& context);

}  // namespace rules
