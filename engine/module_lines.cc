#include "engine/module_lines.h"

#include <algorithm>

#include "base/text.h"

namespace engine {
namespace {

constexpr std::string_view blanks = " \t\f\v";

std::string_view without_last_blanks(std::string_view text) {
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool is_start_of_line(std::string_view before) {
  before = without_last_blanks(before);
  if (constexpr std::string_view word = "export"; before.ends_with(word))
    before = without_last_blanks(before.substr(0, before.size() - word.size()));
  return before.empty() || before == "\xEF\xBB\xBF" || before.ends_with('\n') || before.ends_with('\r') ||
         before.ends_with("*/") || before.ends_with(';');
}

bool has_line_with(std::string_view text, std::string_view keyword) {
  for (size_t at = text.find(keyword); at != std::string_view::npos; at = text.find(keyword, at + 1)) {
    const std::string_view after = text.substr(at + keyword.size());
    const size_t next = after.find_first_not_of(blanks);
    if (next == std::string_view::npos || !is_start_of_line(text.substr(0, at))) continue;
    const std::string_view mark = after.substr(next, 1);
    if (next > 0 ? !base::contains("=.-([),?\r\n", mark) : base::contains(";:<\"/\\", mark)) return true;
  }
  return false;
}

// Without the comments and directives at its start.
std::string_view from_first_code(std::string_view text) {
  for (text = base::without_bom(text);;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\f\v\r\n"), text.size()));
    const bool is_block = text.starts_with("/*");
    if (!is_block && !text.starts_with("//") && !text.starts_with('#')) return text;
    const size_t end = is_block ? text.find("*/", 2) : text.find_first_of("\r\n");
    if (end == std::string_view::npos) return {};
    text.remove_prefix(end + (is_block ? 2 : 1));
  }
}

}  // namespace

ModuleLines module_lines_in(std::string_view text) {
  if (!has_line_with(text, "module") && !has_line_with(text, "import")) return ModuleLines::None;
  const std::string_view code = from_first_code(text);
  return has_line_with(code.substr(0, code.find_first_of(";\r\n") + 1), "module") ? ModuleLines::Declaration
                                                                                  : ModuleLines::Some;
}

}  // namespace engine
