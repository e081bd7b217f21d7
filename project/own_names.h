// The files that Tenon finds by their names, which a file system that ignores case lets people misspell.
#pragma once

#include <string>
#include <string_view>

#include "project/package_files.h"

namespace project {

// For a folder that lacks `name`. Throws PKG0002 if it has that name in another case.
void refuse_other_case(const std::string& folder, std::string_view name);

// Throws PKG0002 if the package has a build script or a lock that Tenon would pass over.
void check_own_names(const PackageFiles& files);

}  // namespace project
