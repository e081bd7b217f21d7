// Users' text, made safe for a terminal.
#pragma once

#include <string>
#include <string_view>

namespace base {

// Control characters as escapes, so that a name cannot move the cursor or pass for another line;
// and the credentials in URLs as stars.
std::string printable(std::string_view text);

}  // namespace base
