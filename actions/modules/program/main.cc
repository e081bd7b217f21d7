// tenon-module outline SOURCE: writes the source's outline; see outline.h.
// tenon-module compile OUTLINE COMMAND... SOURCE: compiles the interface from the outline if that is right,
// and otherwise from the source.
#include <unistd.h>

#include "actions/modules/outputs.h"
#include "actions/modules/program/outline.h"
#include "actions/paths.h"
#include "base/helper_main.h"
#include "base/process.h"
#include "base/text.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

std::string text_of(const std::string& path) {
  std::optional<std::string> text = base::read_file(path);
  if (!text) base::throw_system_error("read", path);
  return std::move(*text);
}

bool compiles_from(const std::string& outline, Words command) {
  if (text_of(outline).empty()) return false;
  command.back() = outline;
  return base::Process({command, base::environment_variables()}).wait() == 0 &&
         !base::contains(base::MappedFile(output_path(interface_output)).bytes(), stub_mark);
}

void run(const Words& arguments) {
  const std::string& file = arguments.at(1);
  if (arguments.front() == "outline")
    return base::write_file(output_path(outline_output), outline_of(file, text_of(file)));
  Words command(arguments.begin() + 2, arguments.end());
  if (compiles_from(file, command)) return;
  execv(command.front().c_str(), base::c_strings(command).data());
  base::throw_system_error("run", command.front());
}

}  // namespace
}  // namespace actions

int main(int argc, char** argv) { return base::helper_main(argc, argv, actions::run); }
