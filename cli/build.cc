// build, run, test, bench and install.
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "actions/foreign/paths.h"
#include "actions/test/runner.h"
#include "cli/builder.h"
#include "cli/commands.h"
#include "cli/standard_output.h"
#include "project/outputs/install.h"
#include "project/outputs/output_base.h"
#include "sandbox/work_folder_link.h"

namespace cli {
namespace {

using project::Goal;

[[noreturn]] void become(const project::Artifact& program, const engine::Folders& folders,
                         const actions::Runner& runner, const Options& options) {
  std::vector<std::string> arguments = runner.command;
  arguments.push_back(folders.on_disk(program.path));
  base::append(arguments, options.program_arguments);
  for (const std::vector<std::string>* variables : {&program.environment, &runner.environment}) {
    for (const std::string& variable : *variables) {
      const size_t equals = variable.find('=');
      // A sanitizer's variables name the toolchain's symbolizer.
      const std::string value =
          base::replace_all(variable.substr(equals + 1), base::join(folders.root, "out/"), folders.out + "/");
      setenv(variable.substr(0, equals).c_str(), value.c_str(), 0);
    }
  }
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
  std::signal(SIGPIPE, SIG_DFL);
  execv(arguments[0].c_str(), base::c_strings(arguments).data());
  base::throw_system_error("run", arguments[0]);
}

int run(const Options& options, Console& console) {
  if (options.request.names.size() > 1)
    throw base::Error("CLI0001", "`run` takes one name", "the program's own arguments go after `--`");
  require_one_target(options);
  base::Snapshot snapshot;
  engine::Reads reads(snapshot);
  const actions::Runner runner = actions::find_runner(options.targets.front(), options.request.runner, reads);
  Builder builder(options, console);
  const int status = builder.build(options.targets.front(), project::Library::None);
  builder.finish();
  if (status != 0) return status;
  check_standard_output();
  become(*std::ranges::find(builder.report().artifacts(), "binary", &project::Artifact::kind),
         builder.folders(), runner, options);
}

}  // namespace

int build(const Options& options, Console& console) {
  if (options.request.goal == Goal::Run) return run(options, console);
  if (options.lists_tests) return list_tests(options, console);
  return Builder(options, console).build_all();
}

int install(const Options& options, Console& console) {
  require_one_target(options);
  if (options.prefix.empty()) throw base::Error("CLI0001", "--prefix is empty", "name a folder");
  Builder builder(options, console);
  int status = builder.build(options.targets.front(), project::Library::Static);
  const project::InstallPlan plan = builder.install();
  std::optional<project::InstallPlan> shared;
  if (status == 0 && plan.can_be_shared && !options.only_static) {
    status = builder.build(options.targets.front(), project::Library::Shared);
    shared = builder.install();
  }
  if (status == 0) {
    const std::string root = base::environment_variable("DESTDIR").value_or("");
    const std::string prefix = root + path_given(options, options.prefix);
    std::vector<std::string> files = project::install(plan, shared, builder.folders(), prefix);
    for (const std::string& staged : plan.staged)
      base::append(files, project::install_staged(staged, root, prefix));
    if (console.is_json())
      Console::emit(Console::event("install").text("prefix", prefix).texts("files", files));
    console.status("Installed", fmt::format("{} in {}", base::counted(files.size(), "file"), prefix));
  }
  builder.finish();
  return status;
}

}  // namespace cli
