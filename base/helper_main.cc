#include "base/helper_main.h"

#include <cstdio>

#include "base/text.h"

namespace base {

int helper_main(int argc, char** argv, const std::function<void(const std::vector<std::string>&)>& body) {
  Diagnostic diagnostic;
  try {
    body({argv + 1, argv + argc});
    return 0;
  } catch (const Error& error) {
    diagnostic = error.diagnostic();
  } catch (const std::exception& error) {
    diagnostic = {.code = "ICE0001", .message = error.what()};
  }
  // A name from an archive or a server may hold a line break, and must not pass for another line.
  const auto line = [](const std::string& text) { return replace_all(text, "\n", "\\n") + "\n"; };
  std::string text = "error[" + diagnostic.code + "]: " + line(diagnostic.message);
  for (const std::string& note : diagnostic.notes) text += "note: " + line(note);
  if (!diagnostic.help.empty()) text += "help: " + line(diagnostic.help);
  std::fputs(text.c_str(), stderr);
  return 1;
}

std::optional<Diagnostic> helper_diagnostic(std::string_view output) {
  std::optional<Diagnostic> found;
  while (!output.empty()) {
    const std::string_view line = pop_line(output);
    const size_t end = line.find("]: ");
    if (line.starts_with("error[") && end != std::string_view::npos &&
        find_code(line.substr(6, end - 6)) != nullptr) {
      found = {.code = std::string(line.substr(6, end - 6)), .message = std::string(line.substr(end + 3))};
    } else if (found && line.starts_with("note: ")) {
      found->notes.emplace_back(line.substr(6));
    } else if (found && line.starts_with("help: ")) {
      found->help = line.substr(6);
    }
  }
  return found;
}

}  // namespace base
