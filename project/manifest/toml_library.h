// Keeps from toml++ the characters that it cannot take.
//
// Asked whether a letter such as é, Ж or あ is a space, toml++ 3.3 runs into code that it marks as
// unreachable. It asks that of valid text too, such as a quoted key. So the parser gets a stand-in for each
// such letter, from a plane of Unicode that has no characters. One code point stands for one, so lines and
// columns stay right.
#pragma once

#include <string>
#include <string_view>

namespace project {

// Throws PKG0001 if the text itself holds a stand-in.
std::string for_parser(std::string_view text, const std::string& file);
// For each key, string and message that the parser gives.
std::string from_parser(std::string_view text);

}  // namespace project
