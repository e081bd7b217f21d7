// Modules of other languages, made from a target's headers.
#pragma once

#include "rules/context.h"

namespace rules {

// The module is published only if `publish` is set. `library` is the one that it names for its functions.
engine::ActionId add_binding(const SourceInfo& info, const Binding& binding, const std::string& library,
                             const std::string& publish, const Context& context);

std::vector<Module> add_modules(const SourceInfo& info, const Context& context);

// The targets whose modules its sources may import.
Targets module_owners_for(const Target& target);

// Shows the modules of these targets in the bindings' folder. Nullopt if they have none.
std::optional<engine::ViewMount> mount_modules(const Targets& owners, const Context& context);

// Both throw RES0016.
void refuse_modules_of_one_name(const Targets& targets);
void refuse_sources_named_as_modules(const SourceInfo& info, const Targets& owners);

// The library that the target's modules load, unless they name another.
std::string library_name_for(const Target& target);

}  // namespace rules
