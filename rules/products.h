// From a component's objects to what the user asked for: an archive, a program, a run of a test.
#pragma once

#include <memory>
#include <vector>

#include "rules/component.h"

namespace rules {

// A library's objects form one archive, which is linked whole. `publish` also puts it in out/.
void add_archive(Component& library, const Context& context, bool publish,
                 const std::shared_ptr<const engine::ViewSpec>& view);

// The libraries have their archives, and come each after its dependencies. The result names the program.
engine::Input add_link(const Component& program, const std::vector<const Component*>& libraries,
                       const Context& context);

engine::ActionId add_run(const Component& program, const engine::Input& binary, const Context& context);

}  // namespace rules
