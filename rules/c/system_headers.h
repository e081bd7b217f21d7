// Marks the include folders of trees and fetched packages as system folders, in which a compiler gives no
// warnings, without changing which header an #include finds.
//
// A compiler searches all -I folders before any system folder. So if a later -I folder has a header of the
// same name, a forwarding header takes the marked folder's place in the order, and only includes the real
// one. A data file gets a copy in place of a forwarding header.
#pragma once

#include "rules/context.h"

namespace rules {

struct Forwarding {
  std::vector<engine::Input> headers;
  actions::Words editor_flags;  // which find the same headers without those
};

// Changes the flags of the user's own units. The result is empty unless they need forwarding headers.
Forwarding mark_system_headers(actions::Words& flags, const SourceInfo& info, const Context& context,
                               bool is_cxx);

}  // namespace rules
