// A foreign project as it would be installed, without building its binaries.
//
// Its own install step runs with a small file in the place of each library and program, which names the node
// that it stands for. So a user of the project waits only for the headers, and builds only the libraries that
// it links.
#pragma once

#include "rules/foreign/steps.h"

namespace rules {

struct Installed {
  engine::ProducedTree tree;                           // the prefix
  std::map<std::string, const ninja::Node*> binaries;  // by their paths in it
  std::map<std::string, std::string> descriptions;     // the text of each .cmake and .pc file
};

// These are for dynamic nodes.
Installed install_without_binaries(Steps& steps);
// The real install step. Its output is what belongs below `/`.
engine::ActionId add_install(Steps& steps, const StepList& built);

// With the binaries, for another foreign project.
Provided provide_installed(const Installed& installed, Steps& steps);

// What is left of the name of a library, of its file or of its target, when all that varies is taken away.
std::string plain_library_name(std::string_view name);

}  // namespace rules
