// Makes text from a server or a repository fit for one line of a message.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace actions {

// Mask secrets first: a URL that is cut short here may no longer be recognised.
inline std::string one_line(std::string_view text) {
  constexpr size_t longest = 400;
  std::string line(text.substr(0, longest));
  const auto is_control = [](unsigned char c) { return std::iscntrl(c) != 0; };
  std::ranges::replace_if(line, is_control, ' ');
  line.erase(line.find_last_not_of(' ') + 1);
  return text.size() > longest ? line + "..." : line;
}

}  // namespace actions
