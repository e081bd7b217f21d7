// Copies what was built to a prefix, with files for pkg-config and CMake that name no absolute path of it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/folders.h"
#include "project/plan.h"

namespace project {

// `shared` is the build of the shared library, if there was one. Returns the paths written, from the prefix.
std::vector<std::string> install(const InstallPlan& plan, const std::optional<InstallPlan>& shared,
                                 const engine::Folders& folders, const std::string& prefix);

// The .pc files and CMake's packages that describe these libraries, by their paths from the prefix.
std::map<std::string, std::string> package_files(const std::vector<InstalledLibrary>& libraries);

// Copies one of `InstallPlan::staged` to below `root`, which is empty or DESTDIR. Returns the same as
// `install`.
std::vector<std::string> install_staged(const std::string& staged, const std::string& root,
                                        const std::string& prefix);

}  // namespace project
