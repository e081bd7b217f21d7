// Asks pkg-config, as an observed action, so that the .pc files are inputs like any other.
#pragma once

#include <string>

#include "actions/toolchain/toolchain.h"

namespace actions {

// Its output is the answer to `question`, --cflags or --libs. Nullopt if there is no pkg-config.
std::optional<engine::Action> pkg_config_action(engine::Reads& reads, HostFiles host,
                                                const std::string& question, const Words& names);

struct PkgConfigAnswer {
  Words flags;
  Words folders;  // that they name, outside the system's own
};

// Shared libraries in such folders get a run path too.
PkgConfigAnswer read_pkg_config_answer(std::string_view text, engine::Reads& reads);

}  // namespace actions
