// A package's library: its archive for our own links, and the forms in which others can link it.
#pragma once

#include <memory>

#include "rules/component.h"
#include "rules/plan.h"

namespace rules {

// A library's objects form one archive, which is linked whole. `publish` also puts it in out/.
void add_archive(Component& library, const Context& context, bool publish,
                 const std::shared_ptr<const engine::ViewSpec>& view);

// The headers that its users get, by their paths below include/.
std::map<std::string, Place> public_headers(const Component& library);

// The static or shared library that the request asks for. `parts` end with the root's library.
void add_library(const Components& parts, const Context& context, Plan& plan);

// Puts the parts' shared libraries in `folder`, and in the shipment.
std::vector<engine::Input> add_dylibs(const Components& parts, const std::string& folder,
                                      const Context& context, Plan& plan);

// Throws BLD0004 if the target has no shared libraries.
void require_shared(const Context& context, const base::Span& declared);

}  // namespace rules
