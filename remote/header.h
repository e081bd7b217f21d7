// Which headers may be sent to a server. The rule is gRPC's, which is stricter than HTTP's.
#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>

namespace remote {

inline bool is_valid_header(std::string_view name, std::string_view value) {
  const auto fits = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && std::ranges::all_of(name, fits) &&
         std::ranges::none_of(value, [](unsigned char c) { return c < ' ' || c > '~'; });
}

}  // namespace remote
