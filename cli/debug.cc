#include "cli/debug.h"

#include <fmt/core.h>

#include <set>

#include "base/installation.h"
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/standard_output.h"

namespace cli {
namespace {

using actions::Words;

// Before the program is loaded, and so before any command of the user's.
void add_setting(const std::string& line, Words& gdb) { gdb.insert(gdb.end(), {"-iex", line}); }

std::string name_of_variable(const std::string& variable) { return variable.substr(0, variable.find('=')); }

// gdb itself keeps the user's variables. Only the differences are named, since any user of the machine can
// read a command line.
void add_test_settings(const project::TestLaunch& test, Words& gdb) {
  add_setting("set cwd " + test.folder, gdb);
  std::set<std::string> kept{"ASAN_OPTIONS"};
  const Words own = base::environment_variables();
  for (const std::string& variable : test.environment) {
    kept.insert(name_of_variable(variable));
    if (std::ranges::count(own, variable) == 0) add_setting("set environment " + variable, gdb);
  }
  for (const std::string& variable : own) {
    const std::string name = name_of_variable(variable);
    if (!name.empty() && !kept.contains(name)) add_setting("unset environment " + name, gdb);
  }
  for (const std::string name : {"LINES", "COLUMNS"}) {
    if (!kept.contains(name)) add_setting("unset environment " + name, gdb);
  }
}

void refuse_script(const std::string& program, const Options& options) {
  if (!base::MappedFile(program).bytes().starts_with("#!")) return;
  throw base::Error(
      "CLI0001", fmt::format("'{}' is a script, which gdb cannot debug", program),
      fmt::format("name the program that the script starts, as in `tenon {} NAME -- --args A B`",
                  options.command));
}

}  // namespace

std::string find_gdb() {
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  const std::optional<std::string> chosen = reads.variable("GDB");
  if (std::optional<std::string> path = actions::find_program(chosen.value_or("gdb"), reads)) return *path;
  if (chosen) {
    throw base::Error("ENV0002", fmt::format("$GDB names '{}', which is no program", *chosen),
                      "set it to a name on PATH or to a path, without arguments, or unset it");
  }
  throw base::Error("ENV0002", "there is no 'gdb' on PATH", "install it; on Debian, `apt install gdb`");
}

std::string gdb_set_up_line() {
  // When Tenon builds itself, the scripts lie beside its programs.
  const std::string folder = base::join(base::libexec_folder(), "gdb");
  return "source " +
         base::join(base::type_of(folder) == base::FileType::Absent ? base::libexec_folder() : folder,
                    "tenon.py");
}

int debug(const Options& options, Console& console) {
  const actions::Platform& platform = options.targets.front();
  if (const actions::Runner runner = runner_for(options); !runner.command.empty()) {
    throw base::Error(
        "CLI0001",
        fmt::format("programs for {} run under '{}' here, where gdb cannot start them", platform.name(),
                    base::basename(runner.command.front())),
        "leave out --target and --toolchain, or build with `tenon build` and debug on the target");
  }
  Words gdb{find_gdb(), "-q"};
  Builder builder(options, console);
  const int status = builder.build(platform, project::Library::None);
  builder.finish();
  if (status != 0) return status;
  check_standard_output();

  add_setting(gdb_set_up_line(), gdb);
  // For the .dwo files of -gsplit-dwarf, which gdb looks for before the script hears of the program.
  add_setting(fmt::format("set debug-file-directory {}:/usr/lib/debug", builder.root()), gdb);
  // The leak check cannot work under a debugger, and an abort stops in the frame of the fault.
  set_unless_set({"ASAN_OPTIONS=detect_leaks=0:abort_on_error=1"});
  Words command;
  if (const std::optional<project::TestLaunch>& test = builder.launch()) {
    command = test->command;
    add_test_settings(*test, gdb);
  } else {
    const BuiltProgram program = built_program(builder);
    command = {program.path};
    set_unless_set(program.variables);
  }
  refuse_script(command.front(), options);

  const Words& given = options.program_arguments;
  const auto arguments = std::ranges::find(given, "--args");
  gdb.insert(gdb.end(), given.begin(), arguments);
  if (arguments != given.end()) command.insert(command.end(), arguments + 1, given.end());
  // Without arguments the program comes first, which leaves room for a core file or a process after it.
  if (command.size() == 1) {
    gdb.insert(gdb.begin() + 1, command.front());
  } else {
    gdb.emplace_back("--args");
    base::append(gdb, command);
  }
  if (console.is_verbose()) console.text("running: " + printable(base::shell_line(gdb)));
  enter_programs_folder(options, builder.folders());
  become(gdb);
}

}  // namespace cli
