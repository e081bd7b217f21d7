#include "cli/launch.h"

#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "actions/foreign/paths.h"
#include "sandbox/work_folder_link.h"

namespace cli {

actions::Runner runner_for(const Options& options) {
  if (options.request.names.size() > 1) {
    throw base::Error("CLI0001", "`" + options.command + "` takes one name",
                      options.request.debugs ? "the program's own arguments go after `-- --args`"
                                             : "the program's own arguments go after `--`");
  }
  require_one_target(options);
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  return actions::find_runner(options.targets.front(), options.request.runner, reads);
}

BuiltProgram built_program(Builder& builder) {
  const engine::Folders& folders = builder.folders();
  const project::Artifact& artifact =
      *std::ranges::find(builder.report().artifacts(), "binary", &project::Artifact::kind);
  BuiltProgram program{folders.on_disk(artifact.path)};
  // A sanitizer's variables name the toolchain's symbolizer.
  for (const std::string& variable : artifact.environment)
    program.variables.push_back(
        base::replace_all(variable, base::join(folders.root, "out/"), folders.out + "/"));
  return program;
}

void set_unless_set(const std::vector<std::string>& variables) {
  for (const std::string& variable : variables) {
    const size_t equals = variable.find('=');
    setenv(variable.substr(0, equals).c_str(), variable.substr(equals + 1).c_str(), 0);
  }
}

void enter_programs_folder(const Options& options, const engine::Folders& folders) {
  // The program's arguments are paths from where they were typed. A folder that may not be entered has none.
  if (options.left_folder && *options.left_folder && fchdir(options.left_folder->get()) != 0 &&
      errno != EACCES)
    base::throw_system_error("enter", "the working folder");
  const std::string places = folders.on_disk(base::join(
      project::output_folder(options.request.profile, options.targets.front()), actions::fixed_paths_folder));
  if (base::type_of(base::join(places, actions::out_folder)) == base::FileType::Folder &&
      !sandbox::link_work_folder(places)) {
    base::write_all(STDERR_FILENO,
                    "warning: the program has paths in /tenon, and this machine refuses the namespace that "
                    "would show them\n",
                    "standard error");
  }
}

void become(const std::vector<std::string>& command) {
  std::signal(SIGPIPE, SIG_DFL);
  execv(command[0].c_str(), base::c_strings(command).data());
  base::throw_system_error("run", command[0]);
}

void become(const BuiltProgram& program, const actions::Runner& runner, const Options& options,
            const engine::Folders& folders) {
  std::vector<std::string> command = runner.command;
  command.push_back(program.path);
  base::append(command, options.program_arguments);
  set_unless_set(program.variables);
  for (const std::string& variable : runner.environment)
    set_unless_set({base::replace_all(variable, base::join(sandbox::work_folder_mark, actions::out_folder),
                                      folders.out)});
  enter_programs_folder(options, folders);
  become(command);
}

}  // namespace cli
