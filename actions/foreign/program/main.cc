// tenon-foreign: stands for the toolchain in a CMake or Meson project's own commands, and runs its tests.
//
// Under the name of a link to it, such as `cc`, it is that tool's front. Under its own name it takes `test`
// and the arguments in test_runner.h, or `install` and a command.
#include "actions/foreign/program/fronts.h"
#include "actions/foreign/program/installer.h"
#include "actions/foreign/program/test_runner.h"
#include "actions/foreign/tools.h"
#include "base/helper_main.h"
#include "base/path.h"

int main(int argc, char** argv) {
  const std::string name(base::basename(argv[0]));
  int status = 1;
  base::helper_main(argc, argv, [&](const actions::Words& arguments) {
    if (name != actions::foreign_helper) actions::become_tool(name, arguments);
    status = (arguments.at(0) == "install" ? actions::run_install
                                           : actions::run_test)({arguments.begin() + 1, arguments.end()});
  });
  return status;
}
