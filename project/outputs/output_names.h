// What the programs and libraries of a build are called in out/PROFILE/TRIPLE.
#pragma once

#include "project/target_graph.h"

namespace project {

// Of a program or a plugin. A member's tests have a folder of their own, so two members may each have a
// test of one name. The programs of other packages are kept among the objects.
std::string folder_of(const Target& program);
std::string file_of(const Target& program);

struct SharedNames {
  std::string file;
  std::string own_name;        // that programs find it by
  std::string link_name;       // that links find it by
  std::string import_library;  // for Windows
};

SharedNames shared_names(const Target& library);
std::string archive_name(const Target& library);

// Throws PKG0022 if two would have one path, whether or not this build is asked for both.
void refuse_clashing_outputs(const TargetGraph& graph);

}  // namespace project
