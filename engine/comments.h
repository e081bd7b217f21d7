// Tells an edit that changes only the comments of a file such as a manifest, where `#` starts a comment and
// strings stand in either kind of quotes.
#pragma once

#include <string>
#include <string_view>

namespace engine {

// Without its comments, its blank lines and the blanks at the ends of its lines. What a parser might refuse
// stays, and so does all of a text that may have a string of several lines.
std::string without_comments(std::string_view text);

}  // namespace engine
