// build, check, run, test, bench and install.
#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/standard_output.h"
#include "project/outputs/install.h"

namespace cli {
namespace {

using project::Goal;

int run(const Options& options, Console& console) {
  const actions::Runner runner = runner_for(options);
  Builder builder(options, console);
  const int status = builder.build(options.targets.front(), project::Library::None);
  builder.finish();
  if (status != 0) return status;
  check_standard_output();
  become(built_program(builder), runner, options, builder.folders());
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
