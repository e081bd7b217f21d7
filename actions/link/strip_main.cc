// tenon-strip strip|split|mach-o|wasm OBJCOPY BINARY SYMBOLS LINKER...: links, and then moves the binary's
// symbols and debug data into the file SYMBOLS. It ends as the first program that fails does.
#include <fcntl.h>
#include <unistd.h>

#include "base/helper_main.h"
#include "base/process.h"
#include "base/text.h"

namespace {

using Words = std::vector<std::string>;

void run(const Words& command) {
  base::Process process({command,
                         base::environment_variables(),
                         {{STDOUT_FILENO, STDOUT_FILENO}, {STDERR_FILENO, STDERR_FILENO}}});
  if (const int status = process.wait(); status != 0) _exit(status);
}

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const Words& arguments) {
    const std::string& how = arguments.at(0);
    const std::string& objcopy = arguments.at(1);
    const std::string& binary = arguments.at(2);
    const std::string& symbols = arguments.at(3);
    run({arguments.begin() + 4, arguments.end()});
    if (how == "mach-o" || how == "wasm") {
      // The tools for these formats take symbols only from a whole binary.
      base::copy_data(base::open_file(binary, O_RDONLY).get(), base::create_file(symbols, 0644).get(),
                      symbols);
    } else {
      run({objcopy, "--only-keep-debug", binary, symbols});
    }
    run(how == "mach-o"  ? Words{objcopy, "--strip-debug", "--discard-all", binary}
        : how == "split" ? Words{objcopy, "--strip-all", "--add-gnu-debuglink=" + symbols, binary}
                         : Words{objcopy, "--strip-all", binary});
  });
}
