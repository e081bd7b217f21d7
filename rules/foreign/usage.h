// What a Tenon target gets from a foreign project: what a user of its installed CMake package would get, or
// else of its .pc files, or else its folder of headers and its libraries.
#pragma once

#include "rules/foreign/installed.h"

namespace rules {

struct Usage {
  struct Library {
    const Target* project = nullptr;
    std::string path;  // in that project's prefix
    bool is_whole = false;
  };

  PackageFiles files;  // with a root for the prefix
  std::vector<RootedPath> include_folders;
  actions::Words defines;
  actions::Words flags;
  std::string cxx_standard;  // if it needs a later one than the compiler's own
  std::vector<Library> libraries;
  actions::Words link_flags;

  // The static libraries that this is not for, as `targets` names them.
  actions::Words other_targets;
};

// For a dynamic node. Throws BLD0015.
Usage read_usage(const Installed& installed, Steps& steps);

}  // namespace rules
