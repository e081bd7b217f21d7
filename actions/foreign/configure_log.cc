#include "actions/foreign/configure_log.h"

#include <algorithm>
#include <deque>

#include "base/text.h"

namespace actions {
namespace {

// What the name of a missing package follows.
constexpr std::string_view missing_phrases[] = {"Could NOT find ",
                                                "package configuration file provided by ",
                                                "configuration file for package ",
                                                "None of the required ",
                                                "required packages were not found: - ",
                                                "Package '",
                                                "No package ",
                                                "ERROR: Dependency ",
                                                "ERROR: Dependency lookup for ",
                                                "shared or static library "};

// For a project that words the error itself: the last package that it did not find, and that the error names.
std::optional<std::string> missed_earlier(std::string_view log, const std::string& errors) {
  const Words named = base::split(base::lower_case(errors), " \"',:;()");
  std::optional<std::string> missed;
  while (!log.empty()) {
    const Words words = base::split(base::pop_line(log), " :");
    const bool is_mesons =
        words.size() > 4 && words[1] == "dependency" && words[3] == "found" && words[4] == "NO";
    const bool is_cmakes = words.size() > 4 && words[1] == "Could" && words[2] == "NOT";
    if ((is_mesons || is_cmakes) && std::ranges::count(named, base::lower_case(words[is_mesons ? 2 : 4])) > 0)
      missed = words[is_mesons ? 2 : 4];
  }
  return missed;
}

}  // namespace

std::string configure_errors(std::string_view log) {
  constexpr size_t most_lines = 40;
  std::deque<std::string_view> errors;
  std::deque<std::string_view> last;
  bool in_error = false;
  while (!log.empty()) {
    const std::string_view line = base::pop_line(log);
    // CMake indents all of a message but its first line and its call stack.
    const bool goes_on = line.empty() || line.starts_with(' ') || line.starts_with("Call Stack");
    const bool starts = line.starts_with("CMake Error") || base::contains(line, "ERROR: ");
    // CMake has pkg-config say what it missed before the error.
    if (starts && !last.empty() && last.back().starts_with("--   ")) errors.push_back(last.back());
    in_error = starts || (in_error && goes_on);
    if (in_error && errors.size() < most_lines && (!line.empty() || !errors.back().empty()))
      errors.push_back(line);
    // Meson shows the faulty line, and then marks the place.
    if (base::trimmed(line) == "^" && !in_error && !errors.empty())
      errors.insert(errors.end(), {last.back(), line});
    last.push_back(line);
    if (last.size() > most_lines / 2) last.pop_front();
  }
  std::deque<std::string_view>& lines = errors.empty() ? last : errors;
  while (!lines.empty() && lines.back().empty()) lines.pop_back();
  std::string text;
  for (const std::string_view line : lines) text.append(line).push_back('\n');
  return text;
}

std::optional<std::string> missing_package(std::string_view log) {
  const std::string errors = configure_errors(log);
  // CMake wraps its messages anywhere.
  const std::string text = base::join_words(base::split(errors, " \n"), " ");
  size_t first = std::string::npos;
  size_t name = 0;
  for (const std::string_view phrase : missing_phrases) {
    const size_t at = text.find(phrase);
    if (at == std::string::npos || at > first) continue;
    first = at;
    name = at + phrase.size();
  }
  if (first == std::string::npos) return missed_earlier(log, text);
  const Words words = base::split(std::string_view(text).substr(name), " \"',:;(<>=");
  return words.empty() ? std::nullopt : std::optional(words.front());
}

Words unused_variables(std::string_view log) {
  const size_t at = log.find("Manually-specified variables were not used by the project:");
  if (at == std::string_view::npos) return {};
  log.remove_prefix(at);
  base::pop_line(log);
  Words names;
  while (log.starts_with(' ') || log.starts_with('\n')) {
    if (const std::string_view name = base::trimmed(base::pop_line(log)); !name.empty())
      names.emplace_back(name);
  }
  return names;
}

}  // namespace actions
