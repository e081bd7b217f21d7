// Links a program. Its outputs are the program and the linker's map.
#pragma once

#include <string>
#include <vector>

#include "actions/toolchain/toolchain.h"

namespace actions {

struct LinkInputs {
  std::vector<engine::Input> objects;
  std::vector<engine::Input> whole_archives;
  Words libraries;
  Words flags;
  bool has_cxx = false;
  bool sees_host = false;
};

// `mounts` are what it sees beyond the toolchain; they hold the inputs' folder, where `response_file` lies.
engine::Action link_action(Toolchain& toolchain, const std::string& name, LinkInputs inputs,
                           engine::ViewSpec mounts, const std::string& response_file);

}  // namespace actions
