// build, check, run, test and bench.
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/standard_output.h"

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

}  // namespace cli
