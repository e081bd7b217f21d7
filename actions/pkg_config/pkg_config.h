// Asks pkg-config, as an observed action, so that the .pc files are inputs like any other.
#pragma once

#include <string>

#include "actions/path_flags.h"
#include "actions/toolchain/toolchain.h"

namespace actions {

// Its output is the answer to `question`, such as "--libs --static". Nullopt if there is no pkg-config.
std::optional<engine::Action> pkg_config_action(engine::Reads& reads, HostFiles host,
                                                const std::string& question, const Words& names);

struct PkgConfigAnswer {
  Words flags;
  Words folders;  // that they name, outside the system's own
};

// For a link, shared libraries in such folders get a run path too.
PkgConfigAnswer read_pkg_config_answer(std::string_view text, FlagsOf tool, engine::Reads& reads);

// Whether the linker will take an archive for one of the libraries, which then needs its `Libs.private`.
bool links_an_archive(const Words& flags, engine::Reads& reads);

// `--static` also gives the private libraries of the shared ones that an archive requires, which need not be
// installed.
void drop_absent_private_libraries(Words& flags, const Words& public_flags, engine::Reads& reads);

}  // namespace actions
