#include "engine/comments.h"

#include <algorithm>

#include "base/text.h"

namespace engine {
namespace {

size_t start_of_comment(std::string_view line) {
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    if (quote == 0 && line[at] == '#') return at;
    if (quote == '"' && line[at] == '\\') {
      ++at;
    } else if (quote == 0 ? line[at] == '"' || line[at] == '\'' : line[at] == quote) {
      quote = quote == 0 ? line[at] : '\0';
    }
  }
  return line.size();
}

}  // namespace

std::string without_comments(std::string_view text) {
  if (base::contains(text, R"(""")") || base::contains(text, "'''")) return std::string(text);
  const auto is_plain = [](char byte) { return byte == '\t' || (byte >= ' ' && byte <= '~'); };
  std::string kept;
  while (!text.empty()) {
    std::string_view line = base::pop_line(text);
    const size_t comment = start_of_comment(line);
    if (std::ranges::all_of(line.substr(comment), is_plain)) line = line.substr(0, comment);
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) kept.append(line).append("\n");
  }
  return kept;
}

}  // namespace engine
