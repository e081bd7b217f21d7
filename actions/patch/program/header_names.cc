#include "actions/patch/program/header_names.h"

#include <charconv>
#include <ctime>
#include <optional>

#include "base/text.h"

namespace actions {
namespace {

constexpr size_t npos = std::string_view::npos;

// A name in C's quotes, as git writes an unusual one.
std::string pop_quoted(std::string_view& text) {
  constexpr std::string_view letters = "abtnvfr";  // of the codes from 7 on
  std::string name;
  text.remove_prefix(1);
  while (!text.empty() && !text.starts_with('"')) {
    const bool escaped = text.size() > 1 && text.starts_with('\\');
    if (escaped) text.remove_prefix(1);
    const std::string_view digits = text.substr(0, 3);
    if (unsigned code = 0;
        escaped && std::from_chars(digits.begin(), digits.end(), code, 8).ptr - digits.begin() == 3) {
      name += static_cast<char>(code);
      text.remove_prefix(3);
      continue;
    }
    const size_t letter = escaped ? letters.find(text.front()) : npos;
    name += letter == npos ? text.front() : static_cast<char>('\a' + letter);
    text.remove_prefix(1);
  }
  if (!text.empty()) text.remove_prefix(1);
  return name;
}

// Seconds since 1970, if `text` is a time in one of diff's two forms. A part of a second counts as a whole
// one.
std::optional<time_t> time_in(std::string_view text) {
  const std::string terminated(base::trimmed(text.substr(0, 100)));
  for (const char* form : {"%Y-%m-%d %H:%M:%S", "%a %b %d %H:%M:%S %Y"}) {
    std::tm parts{};
    const char* end = strptime(terminated.c_str(), form, &parts);
    if (end == nullptr) continue;
    const std::string_view fraction = std::string_view(end).substr(0, std::string_view(end).find(' '));
    std::tm zone{};
    strptime(end + fraction.size(), " %z", &zone);
    return timegm(&parts) - zone.tm_gmtoff + (fraction.find_first_not_of(".0") == npos ? 0 : 1);
  }
  return std::nullopt;
}

// A tab parts a name from its time, unless an editor made spaces of it.
size_t length_of_name(std::string_view text) {
  if (const size_t tab = text.find('\t'); tab != npos) return tab;
  for (size_t space = text.find(' '); space != npos; space = text.find(' ', space + 1)) {
    const std::string_view rest = text.substr(space + 1);
    if (rest.empty() || rest.starts_with(' ') || time_in(rest) ||
        (rest.starts_with('(') && rest.ends_with(')')))
      return space;
  }
  return text.size();
}

}  // namespace

std::string whole_name(std::string_view text) {
  return text.starts_with('"') ? pop_quoted(text) : std::string(text);
}

HeaderName header_name(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  std::string name;
  if (text.starts_with('"')) {
    name = pop_quoted(text);
  } else {
    name = text.substr(0, length_of_name(text));
    text.remove_prefix(name.size());
  }
  return {.name = name == "/dev/null" ? "" : name, .has_time_zero = time_in(text) == 0};
}

std::pair<std::string, std::string> git_names(std::string_view text) {
  if (text.starts_with('"')) {
    std::string old_name = pop_quoted(text);
    return {std::move(old_name), whole_name(base::trimmed(text))};
  }
  // Names may hold spaces, but they differ only in their prefixes.
  size_t space = text.find(' ');
  if (space == npos) return {};
  while (without_prefix(text.substr(0, space)) != without_prefix(text.substr(space + 1)) &&
         text.find(' ', space + 1) != npos)
    space = text.find(' ', space + 1);
  return {std::string(text.substr(0, space)), whole_name(text.substr(space + 1))};
}

std::string_view without_prefix(std::string_view name) { return name.substr(name.find('/') + 1); }

}  // namespace actions
