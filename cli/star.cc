// Evaluates one Starlark file, with no project and no `ctx`.
#include <fmt/core.h>

#include "base/path.h"
#include "cli/commands.h"
#include "project/script/context.h"
#include "project/size_limits.h"

namespace cli {

int star(const Options& options, Console& console) {
  const std::string start = base::real_path(options.folder).value_or(options.folder);
  console.set_folders({start});
  const auto read = [&](const std::string& file, std::string_view code) -> starlark::Source {
    const std::string path = file.starts_with('/') ? file : base::join(start, file);
    std::optional<std::string> text = base::read_file(path, project::script_limit);
    if (!text)
      throw base::Error(std::string(code), fmt::format("there is no file '{}'", file), "check the path");
    return {base::real_path(path).value_or(path), file, std::move(*text)};
  };
  const auto load = [&](std::string_view label, std::string_view /*from*/) {
    if (label.starts_with("@tenon//"))
      return read(base::join(project::standard_rules_folder(), label.substr(8)), "BLD0002");
    if (label.starts_with("//"))
      return read(base::join(base::parent(options.word), label.substr(2)), "BLD0002");
    throw base::Error("BLD0002", fmt::format("cannot load '{}' outside a build", label),
                      R"(write "//file.star", from this file's folder, or "@tenon//file.star")");
  };
  const auto print = [&](std::string_view line) {
    if (console.is_json()) {
      Console::emit(Console::event("print").text("text", line));
    } else {
      Console::answer(std::string(line) + "\n");
    }
  };
  starlark::Interpreter({.print = print, .load = load}).evaluate(read(options.word, "CLI0001"));
  return 0;
}

}  // namespace cli
