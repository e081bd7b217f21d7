#include "actions/test/launchers.h"

#include <fmt/core.h>

#include "actions/paths.h"
#include "base/text.h"

namespace actions {
namespace {

std::string_view plain_name(const engine::Input& program, const Runner& runner) {
  std::string_view name = base::basename(program.path);
  const std::string_view ending = base::extension(name);
  if (!runner.command.empty() && (ending == ".exe" || ending == ".wasm")) name.remove_suffix(ending.size());
  return name;
}

}  // namespace

std::string start_path(const engine::Input& program, const Runner& runner) {
  if (runner.command.empty()) return program.path;
  return fmt::format("{}/.launchers/{}", base::parent(program.path), plain_name(program, runner));
}

engine::Input launcher(const std::string& path, const engine::Input& program, const Runner& runner) {
  std::string text = "#!/bin/sh\n";
  // Whoever starts it may not pass the test's variables on.
  for (const std::string& variable : runner.environment) {
    text += fmt::format("[ -n \"${{{}+set}}\" ] || export {}\n", variable.substr(0, variable.find('=')),
                        base::shell_line({variable}));
  }
  text += "case $0 in */*) here=${0%/*} ;; *) here=. ;; esac\n";
  text += fmt::format("exec {} \"$here\"/{} \"$@\"\n", base::shell_line(runner.command),
                      base::shell_line({base::relative_to(base::parent(path), program.path)}));
  return {path, engine::Literal{std::move(text), true}};
}

std::vector<engine::Input> working_folder_entries(const engine::Input& program,
                                                  const std::vector<engine::Input>& neighbours,
                                                  const Runner& runner, bool for_target) {
  std::vector<engine::Input> libraries;
  for (const engine::Input& file : neighbours) {
    if (base::parent(file.path) == base::parent(program.path))
      libraries.push_back({output_path(base::basename(file.path)), file.content});
  }
  const std::string plain = output_path(plain_name(program, runner));
  const std::string own = output_path(base::basename(program.path));
  if (runner.command.empty() && libraries.empty()) return {{own, program.content}};
  std::vector<engine::Input> entries{launcher(plain, program, runner)};
  if (own == plain) return entries;
  if (for_target) {
    // A Windows program cannot wait for a shell script.
    entries.push_back({own, program.content});
    base::append(entries, libraries);
  } else {
    entries.push_back(launcher(own, program, runner));
  }
  return entries;
}

}  // namespace actions
