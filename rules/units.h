// From a component's keys to its compile actions.
#pragma once

#include "rules/component.h"
#include "rules/trees.h"

namespace rules {

// Finds its sources, its include folders and the flags of each source.
void plan_units(Component& component, const Context& context);

// Those that its keys, its script and its package's templates name.
TreeNames trees_read_by(const Component& component, const actions::Target& target);

// Its package, the trees that it or the library names, @gen, and the include folders that others show it.
engine::ViewSpec sources_seen_by(const Component& component, const Context& context);

void add_compiles(Component& component, const Context& context);

}  // namespace rules
