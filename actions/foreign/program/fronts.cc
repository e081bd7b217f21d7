#include "actions/foreign/program/fronts.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "actions/foreign/paths.h"
#include "actions/response_file.h"
#include "base/diagnostic.h"
#include "base/file.h"
#include "base/text.h"

namespace actions {
namespace {

std::string settings_of(const std::string& name) {
  const std::string path = input_in_sandbox(base::join(front_settings_folder, name));
  std::optional<std::string> bytes = base::read_file(path);
  if (!bytes) base::throw_system_error("read", path);
  return std::move(*bytes);
}

Words compiler_command(const std::string& name, const Words& given) {
  Words arguments;
  for (const std::string& word : given) {
    const std::optional<std::string> response =
        word.starts_with('@') ? base::read_file(word.substr(1)) : std::nullopt;
    base::append(arguments, response ? base::shell_words(*response) : Words{word});
  }
  const Driver driver = Driver::decode(settings_of(name));
  const bool cxx = name == "c++";
  const Words command = driver_command(driver, cxx, arguments);
  const auto own = command.begin() + std::ssize(driver.languages[cxx ? 1 : 0].command);
  engine::Action action{.arguments = {command.begin(), own}};
  add_arguments(action, {own, command.end()},
                in_sandbox(base::join(sandbox::temp_folder, base::unique_name())));
  for (const engine::Input& file : action.inputs)
    base::write_file(file.path, std::get<engine::Literal>(file.content).text);
  return action.arguments;
}

// The compiler's command follows `--`. The front has the scanner, and a flag that it needs in that command.
Words scanner_command(const Front& front, const Words& arguments) {
  const auto compiler = std::ranges::find(arguments, "--");
  Words command{front.command.front()};
  command.insert(command.end(), arguments.begin(), compiler);
  if (arguments.end() - compiler < 2) return command;
  const Words real = compiler_command("c++", {compiler + 2, arguments.end()});
  command.insert(command.end(), {"--", "clang++", front.command.back()});
  command.insert(command.end(), real.begin() + 2, real.end());  // after `zig clang`
  return command;
}

// After its program, the front's command has the packages that may come from this machine, or "*" for all.
Words pkg_config_command(const Front& front, const Words& arguments) {
  const auto is_from_system = [&](const std::string& argument) {
    return std::ranges::any_of(
        base::split(base::lower_case(argument), " ,<>="), [&](const std::string& module) {
          return std::any_of(front.command.begin() + 1, front.command.end(), [&](const std::string& allowed) {
            const std::string name = base::lower_case(allowed);
            return name == "*" || module == name || module == "lib" + name;
          });
        });
  };
  Words command{front.command.front()};
  // CMake sets the variable while it looks for a package of the machine.
  if (base::environment_variable("TENON_FINDS_ALL") || std::ranges::any_of(arguments, is_from_system))
    return command;
  setenv("PKG_CONFIG_LIBDIR", "/nonexistent", 1);
  // Dependencies are static, so their users need their private libraries too.
  command.emplace_back("--static");
  return command;
}

// From those of GNU windres to those of Microsoft's rc.
Words resource_arguments(const Words& given) {
  constexpr std::pair<std::string_view, const char*> options[] = {{"-D", "/d"},
                                                                  {"--define", "/d"},
                                                                  {"-U", "/u"},
                                                                  {"--undefine", "/u"},
                                                                  {"-I", "/i"},
                                                                  {"--include-dir", "/i"},
                                                                  {"-c", "/c"},
                                                                  {"--codepage", "/c"},
                                                                  {"-l", "/l"},
                                                                  {"--language", "/l"},
                                                                  {"-o", "/fo"},
                                                                  {"--output", "/fo"},
                                                                  {"-i", "input"},
                                                                  {"--input", "input"},
                                                                  {"-O", ""},
                                                                  {"--output-format", ""},
                                                                  {"-J", ""},
                                                                  {"--input-format", ""},
                                                                  {"-F", ""},
                                                                  {"--target", ""},
                                                                  {"--preprocessor-arg", ""},
                                                                  {"--preprocessor", ""}};
  Words arguments;
  Words files;
  for (size_t i = 0; i < given.size(); ++i) {
    const std::string& word = given[i];
    const std::string name = word.substr(0, word.starts_with("--") ? word.find('=') : 2);
    const auto* option = std::ranges::find(options, name, &std::pair<std::string_view, const char*>::first);
    if (!word.starts_with('-')) files.push_back(word);
    if (option == std::end(options)) continue;
    const std::string value = word.size() > name.size() ? word.substr(name.size() + (name.size() > 2 ? 1 : 0))
                              : i + 1 < given.size()    ? given[++i]
                                                        : "";
    if (option->second == std::string_view("input")) files.insert(files.begin(), value);
    if (*option->second == '/') arguments.insert(arguments.end(), {option->second, value});
  }
  // windres also looks for icons and headers from the working folder.
  arguments.insert(arguments.end(), {"/i", ".", "--"});
  base::append(arguments, files);
  return arguments;
}

}  // namespace

Front read_front(const std::string& name) { return Front::decode(settings_of(name)); }

void become_tool(const std::string& name, Words arguments) {
  Words command;
  if (name == "cc" || name == "c++") {
    command = compiler_command(name, arguments);
  } else if (name == "clang-scan-deps") {
    command = scanner_command(read_front(name), arguments);
  } else if (name == "windres" && arguments == Words{"--version"}) {
    // Meson tells the kinds of resource compiler apart by this.
    command = {"echo", "Tenon's front with the options of GNU windres"};
  } else {
    if (name == "windres") arguments = resource_arguments(arguments);
    const Front front = read_front(name);
    command = name == "pkg-config" ? pkg_config_command(front, arguments) : front.command;
    // A thin archive needs its members, which later steps do not see.
    if (name == "ar" && !arguments.empty() && !arguments.front().starts_with("--"))
      std::erase(arguments.front(), 'T');
    base::append(command, arguments);
    for (const std::string& variable : front.environment) {
      const size_t equals = variable.find('=');
      setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 0);
    }
  }
  const std::string program = command.at(0);
  if (name == "strip") command.front() = name;
  execvp(program.c_str(), base::c_strings(command).data());
  base::throw_system_error("run", program);
}

}  // namespace actions
