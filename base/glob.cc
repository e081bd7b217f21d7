#include "base/glob.h"

#include <optional>
#include <utility>

#include "base/path.h"
#include "base/text.h"

namespace base {
namespace {

// Matches a sequence in which `star` stands for any run of items. Only the last star is ever retried.
template <class Pop, class Equal>
bool sequence_matches(std::string_view pattern, std::string_view text, std::string_view star, Pop pop,
                      Equal equal) {
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (true) {
    const std::string_view wanted = pop(pattern);
    if (wanted == star) {
      retry = {pattern, text};
      continue;
    }
    const std::string_view item = pop(text);
    if (item.empty()) return wanted.empty();
    if (!wanted.empty() && equal(wanted, item)) continue;
    if (!retry) return false;
    pop(retry->second);
    pattern = retry->first;
    text = retry->second;
  }
}

}  // namespace

bool has_wildcard(std::string_view pattern) { return pattern.find_first_of("*?") != std::string_view::npos; }

bool name_matches(std::string_view pattern, std::string_view name) {
  return sequence_matches(
      pattern, name, "*", pop_code_point,
      [](std::string_view wanted, std::string_view item) { return wanted == "?" || wanted == item; });
}

bool path_matches(std::string_view pattern, std::string_view path) {
  return sequence_matches(pattern, path, "**", pop_name, name_matches);
}

bool may_match_below(std::string_view pattern, std::string_view folder) {
  while (true) {
    const std::string_view wanted = pop_name(pattern);
    const std::string_view name = pop_name(folder);
    if (wanted.empty()) return false;
    if (wanted == "**" || name.empty()) return true;
    if (!name_matches(wanted, name)) return false;
  }
}

}  // namespace base
