#include "actions/generate/program/template.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <cstdio>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/text.h"

namespace actions {

bool Template::read_lines(const std::function<void(const TemplateLine&)>& use) const {
  constexpr size_t longest_line = size_t{16} << 20;
  size_t number = 0;
  std::string pending;
  const auto hand_over = [&] {
    const std::string_view whole = pending;
    std::string_view text = ++number == 1 ? base::without_bom(whole) : whole;
    const size_t start = whole.size() - text.size();
    if (text.ends_with('\n')) text.remove_suffix(1);
    if (text.ends_with('\r')) text.remove_suffix(1);
    use({number, whole.substr(0, start), text, whole.substr(start + text.size())});
    pending.clear();
  };
  bool is_text = true;
  base::read_chunks(base::open_file(path, O_RDONLY).get(), name, [&](std::string_view chunk) {
    is_text = is_text && pending.size() <= longest_line && chunk.find('\0') == std::string_view::npos;
    while (is_text && !chunk.empty()) {
      const size_t size = std::min(chunk.find('\n'), chunk.size() - 1) + 1;
      pending += chunk.substr(0, size);
      chunk.remove_prefix(size);
      if (pending.ends_with('\n')) hand_over();
    }
  });
  if (is_text && !pending.empty()) hand_over();
  return is_text;
}

void Template::refuse(size_t line, const std::string& fault, const std::string& help) const {
  throw base::Error("BLD0009", fmt::format("line {} of '{}' {}", line, name, fault), help);
}

void Template::warn(size_t line, const std::string& message) const {
  std::fputs(fmt::format("{}:{}:1: warning: {}\n", name, line, message).c_str(), stderr);
}

}  // namespace actions
