// What Tenon takes from Boost.Filesystem, on plain strings, so that only one file parses its headers.
// It is for work off the hot path: base/path.h and base/file.h serve what every build or action does.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace base {

// "a/c" of "a/./b/../c/", without a look at the disk.
std::string normal_path(std::string_view path);
// A relative path starts at the working folder.
std::string absolute_path(const std::string& path);
// The normal path, with the links resolved in the part that exists. Nullopt if that part cannot be reached.
std::optional<std::string> weakly_canonical(const std::string& path);

uint64_t file_size(const std::string& path);

// In no order. What cannot be read is left out, as when a folder in /proc goes away meanwhile.
std::vector<std::string> names_in(const std::string& folder);

// Visits all that lies below `folder`, with its path from there, and follows no link below it. A folder is
// visited before it is opened; there is no other order. Throws at a folder that cannot be listed.
void walk_folder(const std::string& folder, const std::function<void(const std::string&, FileType)>& visit);

}  // namespace base
