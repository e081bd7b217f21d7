// A source's ending picks its dialect, unless a flag such as `-x c++` names another.
#pragma once

#include "actions/compile/dialect.h"
#include "rules/context.h"

namespace rules {

// `rules` are the entries of `files` that match the source.
const actions::Dialect& chosen_dialect(const RootedPath& source, const Native& keys,
                                       const std::vector<size_t>& rules, const Context& context);

}  // namespace rules
