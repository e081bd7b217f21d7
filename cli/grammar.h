// Every command and option. The help, the completions and the manual page all come from this.
#pragma once

#include <memory>

#include "cli/options.h"

namespace CLI {  // NOLINT(readability-identifier-naming): the library's name
class App;
}

namespace cli {

// Parsing fills `options`, which must outlive the parser.
std::shared_ptr<CLI::App> make_parser(Options& options);

}  // namespace cli
