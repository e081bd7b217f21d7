// Points a failed link at the source or the manifest line where the fix belongs.
#pragma once

#include <string_view>

#include "rules/context.h"

namespace rules {

struct FailedLink {
  const LinkParts& parts;
  bool shared = false;
  const engine::Failure& failure;
  const Context& context;
};

// Leaves the explanation as it is if the linker said nothing that is known here.
void explain_link(const FailedLink& link, std::string_view log, actions::Explanation& explanation);

}  // namespace rules
