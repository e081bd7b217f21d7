#include "actions/compile/messages.h"

#include <charconv>

#include "base/text.h"

namespace actions {
namespace {

// Removes ":NUMBER" from the end of `place`.
std::optional<uint32_t> pop_number(std::string_view& place) {
  const size_t colon = place.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(place.begin() + colon + 1, place.end(), number);
  if (error != std::errc() || end != place.end()) return std::nullopt;
  place = place.substr(0, colon);
  return number;
}

std::optional<base::Span> span_of(std::string_view place) {
  // LDC writes FILE(LINE) and Free Pascal FILE(LINE,COLUMN).
  if (const size_t open = place.rfind('('); place.ends_with(')') && open != std::string_view::npos) {
    return span_of(std::string(place.substr(0, open)) + ":" +
                   base::replace_all(place.substr(open + 1, place.size() - open - 2), ",", ":"));
  }
  const std::optional<uint32_t> last = pop_number(place);
  if (!last) return std::nullopt;
  const std::optional<uint32_t> line = pop_number(place);
  return base::Span{std::string(place), line.value_or(*last), line ? *last : 1};
}

}  // namespace

std::vector<base::Diagnostic> read_messages(std::string_view log) {
  constexpr std::pair<std::string_view, base::Severity> markers[] = {
      {": warning: ", base::Severity::Warning},     {": Warning: ", base::Severity::Warning},
      {": Deprecation: ", base::Severity::Warning}, {") Warning: ", base::Severity::Warning},
      {") Error: ", base::Severity::Error},         {": error: ", base::Severity::Error},
      {": Error: ", base::Severity::Error},         {": fatal error: ", base::Severity::Error}};
  std::vector<base::Diagnostic> messages;
  while (!log.empty()) {
    const std::string_view line = base::pop_line(log);
    if (line.starts_with(' ')) continue;  // quoted source
    size_t first = std::string_view::npos;
    for (const auto& [marker, severity] : markers) {
      const size_t at = line.find(marker);
      if (at >= first) continue;
      if (std::exchange(first, at) != std::string_view::npos) messages.pop_back();
      messages.push_back({.message = std::string(line.substr(at + marker.size())),
                          .span = span_of(line.substr(0, marker.front() == ')' ? at + 1 : at)),
                          .severity = severity});
    }
  }
  return messages;
}

std::optional<MissingInclude> missing_include(std::string_view log) {
  constexpr std::string_view gcc_says = ": No such file or directory";
  constexpr std::string_view clang_says = "' file not found";
  for (const base::Diagnostic& error : read_messages(log)) {
    const std::string& text = error.message;
    if (error.severity != base::Severity::Error || !error.span) continue;
    if (text.ends_with(gcc_says))
      return MissingInclude{text.substr(0, text.size() - gcc_says.size()), error.span->file};
    if (const size_t end = text.find(clang_says); text.starts_with('\'') && end != std::string::npos) {
      return MissingInclude{text.substr(1, end - 1), error.span->file};
    }
  }
  return std::nullopt;
}

}  // namespace actions
