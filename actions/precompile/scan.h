// Chooses what to precompile for a unit, from its own text, the headers that it includes and its flags.
//
// The scan follows the unit's directives as the preprocessor would, and takes what each standard header does
// from the index. Where only the compiler could decide a conditional, it follows every branch. It ends at
// anything that it cannot follow, and at a standard header inside a block or after a pragma that could reach
// into the header. What it has chosen by then stands.
//
// If the unit starts with large headers of a dependency, they are precompiled too. Nothing of the unit's own
// comes before them, so they mean what they would have meant.
#pragma once

#include "actions/precompile/include_search.h"

namespace actions::precompile {

struct Choice {
  std::optional<size_t> tier;
  Words leading_headers;  // to include after the tier, between angle brackets
  std::vector<const sandbox::Node*> looked_at;
  bool is_repeatable = true;  // no file changed under the scan
};

Choice scan_unit(const engine::Action& compile, const CommandParts& parts, const Index& index,
                 sandbox::View& view, SourceCache& sources);

}  // namespace actions::precompile
