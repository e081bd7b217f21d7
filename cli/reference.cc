// The commands that describe Tenon to other programs: to shells, to man and to editors.
#include "cli/commands.h"
#include "cli/syntax.h"
#include "project/manifest/schema.h"

namespace cli {

int reference(const Options& options, Console& console) {
  const std::string text = options.command == "schema" ? project::manifest_schema()
                           : options.command == "man"  ? man_page(describe_syntax())
                                                       : completions(describe_syntax(), options.word);
  if (console.is_json()) {
    Console::emit(Console::event("print").text("text", text));
  } else {
    Console::answer(text);
  }
  return 0;
}

}  // namespace cli
