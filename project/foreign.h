// Packages that CMake or Meson builds: finding one that has no manifest, and adding up what is said of it.
#pragma once

#include <functional>

#include "project/packages.h"

namespace project {

// Gives the text of a file in a package's folder, or nullopt if there is none.
using FileText = std::function<std::optional<std::string>(std::string_view name)>;

// Whether the folder has a CMakeLists.txt or a meson.build.
bool has_build_file(const std::string& folder);

// The top of the project that `start` lies in, if some folder up from it has a build file.
std::optional<std::string> find_foreign_top(const std::string& start);

// The manifest that stands for a folder's build file. Without a `name` it takes the project's own. Nullopt if
// the folder has no such file. `shown` is the folder, for messages.
std::optional<Manifest> foreign_manifest(const FileText& read, const std::string& shown,
                                         std::optional<BuildSystem> from, const std::string& name);

// Gives each foreign package the options, `uses`, `system` and `targets` of all that name it, and the chosen
// members those of the command line. Throws PKG0023.
void add_foreign_keys(Packages& packages, const Request& request);

}  // namespace project
