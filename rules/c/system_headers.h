// Makes the include folders of trees and fetched packages system folders, in which a compiler warns of
// nothing, and keeps which header wins.
//
// A compiler searches all -I folders before any system folder. So where a later -I folder has a header of the
// same name, a header that only includes the earlier one stands in the earlier folder's place, or for data a
// copy.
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
