// The forms in which others can link the root's library.
#pragma once

#include <memory>

#include "project/plan.h"
#include "rules/context.h"

namespace rules {

// The headers that its users get, by their paths below include/.
std::map<std::string, RootedPath> public_headers(const LinkInfo& library);

// The static or shared library that the request asks for. `parts` end with the root's library.
void add_library(const LinkParts& parts, const Context& context, Plan& plan);

// Puts the parts' shared libraries in `folder`, and in the install plan.
std::vector<engine::Input> add_dylibs(const LinkParts& parts, const std::string& folder,
                                      const Context& context, Plan& plan);

// Throws BLD0004 if the platform has no shared libraries.
void require_shared(const Context& context, const base::Span& declared);

}  // namespace rules
