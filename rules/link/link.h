// Gathers what the components of one binary ask of its link, and adds the action.
#pragma once

#include <string>

#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

// With their paths resolved.
actions::Words profile_link_flags(const Context& context);

// The flags and libraries that the parts name, for a link of ours or of the user's. The parts come each
// after its dependencies.
void add_link_needs(const Components& parts, actions::LinkLine& line, const Context& context);

// `line` says what kind of binary it is. The last part is the one that it is made for. The binary lands in
// `folder`; `more` are inputs that the line already names. Only with a `plan` is the user given a map.
engine::ActionId add_link(const Components& parts, actions::LinkLine line, const std::string& folder,
                          const Context& context, std::vector<engine::Input> more = {}, Plan* plan = nullptr);

}  // namespace rules
