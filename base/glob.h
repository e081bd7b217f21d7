// Patterns over relative paths: `*` and `?` within a name, and `**` for any number of names.
// Matching takes time in proportion to the pattern's length times the path's, whatever the pattern.
#pragma once

#include <string_view>

namespace base {

bool has_wildcard(std::string_view pattern);
bool name_matches(std::string_view pattern, std::string_view name);
bool path_matches(std::string_view pattern, std::string_view path);
// Whether some path below `folder` could match.
bool may_match_below(std::string_view pattern, std::string_view folder);

}  // namespace base
