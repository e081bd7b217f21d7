// The files that a flag has the compiler write beside its object, such as -gsplit-dwarf's .dwo, and gcc's
// counters for -fprofile-generate, which are named after the object too.
//
// Such a unit gets a folder of its own. Its command names that folder by the path that the user will find it
// at, so that the paths in debug data are right, and a link in its view leads from there to the output
// folder.
#pragma once

#include <string>

#include "actions/toolchain/toolchain.h"

namespace actions {

struct SideFolder {
  std::string objects;  // the build's folder of objects, from the project's root
  std::string inner;    // the unit's folder below it, which is the same in every profile
  bool measures_coverage = false;

  std::string path() const;
};

// `--coverage` asks for none when it is the profile that measures coverage.
bool needs_side_folder(const Words& flags, const Compiler& compiler, bool measures_coverage);

// What the view of such a compile must have.
engine::ViewMount side_folder_mount(const std::string& objects);

// Has every flag that names a file to write, or writes to the working folder, write to `folder`.
void redirect_side_files(Words& command, const std::string& folder);

// gcc's flags for a counter file that is named after `side.inner` alone, so that any profile finds it again.
// They go before the user's.
Words counter_flags(const Words& flags, const SideFolder& side);

}  // namespace actions
