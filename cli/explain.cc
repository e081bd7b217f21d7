#include <fmt/core.h>

#include <cctype>

#include "base/text.h"
#include "cli/commands.h"

namespace cli {

int explain(const Options& options, Console& console) {
  const std::string name = base::upper_case(options.word);
  if (!name.empty() && base::find_code(name) == nullptr) {
    throw base::Error("CLI0001", fmt::format("there is no code '{}'", options.word),
                      "`tenon explain` lists them all");
  }
  for (const base::Code& code : base::codes()) {
    if (!name.empty() && code.name != name) continue;
    if (console.is_json()) {
      Console::emit(Console::event("code")
                        .text("code", code.name)
                        .text("title", code.title)
                        .text("explanation", code.explanation));
    } else {
      Console::answer(fmt::format("{}: {}\n", code.name, code.title) +
                      (name.empty() ? "" : fmt::format("\n{}\n", code.explanation)));
    }
  }
  return 0;
}

int exit_status_of(const base::Diagnostic& diagnostic) {
  const base::Code* code = base::find_code(diagnostic.code);
  return code != nullptr ? code->exit_status : 1;
}

}  // namespace cli
