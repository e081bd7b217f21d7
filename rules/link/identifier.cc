#include "rules/link/identifier.h"

#include <cctype>

#include "base/text.h"

namespace rules {

std::optional<base::Span> find_identifier(std::string_view text, std::string_view name,
                                          const std::string& file, uint32_t only_line) {
  const auto is_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || !base::contains(text, name)) return std::nullopt;
  text = base::without_bom(text);
  for (uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = base::pop_line(text);
    if (only_line != 0 && number != only_line) continue;
    for (size_t at = 0; (at = line.find(name, at)) != std::string_view::npos; ++at) {
      const size_t end = at + name.size();
      if ((at > 0 && is_word(line[at - 1])) || (end < line.size() && is_word(line[end]))) continue;
      uint32_t column = 1;
      for (std::string_view before = line.substr(0, at); !before.empty(); base::pop_code_point(before))
        ++column;
      return base::Span{file, number, column, static_cast<uint32_t>(name.size())};
    }
  }
  return std::nullopt;
}

}  // namespace rules
