// Which platforms and toolchains a command is for, by its options and the top manifest.
#pragma once

#include "project/trees.h"

namespace project {

// One for each of `targets`, and at least one. `toolchain` is empty if the user names none. Of the manifest
// in `root`, it reads only what is said of toolchains. Throws CLI0001.
std::vector<actions::Platform> choose_platforms(const std::string& root, const std::string& toolchain,
                                                const std::vector<std::string>& targets);

// Null for zig and $CC.
const ToolchainTable* declared_for(const actions::Platform& platform, const Manifest& top);

// The trees that its keys name.
TreeNames trees_named_by(const ToolchainTable& toolchain, const Manifest& top);

// For a dynamic node: it waits for those trees, and puts links to them in out/.
actions::DeclaredToolchain fetch_toolchain(const ToolchainTable& toolchain, const Package& top,
                                           Sources& sources, actions::Registry& registry);

}  // namespace project
