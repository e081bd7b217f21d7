// Points a failed link at the source or the manifest line where the fix belongs.
#pragma once

#include <string_view>

#include "rules/component.h"

namespace rules {

struct FailedLink {
  const Components& parts;
  bool shared = false;
  const engine::Failure& failure;
  const Context& context;
};

// Leaves the explanation as it is if the linker said nothing that is known here.
void explain_link(const FailedLink& link, std::string_view log, Explanation& explanation);

}  // namespace rules
