// What `install` and `dist` share.
#pragma once

#include "cli/builder.h"

namespace cli {

// Builds for one target, and copies the results to the prefix below `root`, which is empty or absolute.
// Returns their paths from the prefix, or nullopt if a build failed.
std::optional<std::vector<std::string>> build_and_install(Builder& builder, const actions::Platform& platform,
                                                          const Options& options, const std::string& root);

}  // namespace cli
