// Keeps the store out of a folder that is someone else's, where eviction could remove what it did not make.
#pragma once

#include <string>
#include <string_view>

namespace cache {

// Throws ENV0008 unless the folder is marked, absent or empty, or is laid out as a store.
void require_own(const std::string& folder);
void mark_as_own(const std::string& folder);

// Whether tmp/NAME is the scratch folder of a process, living or dead.
bool is_scratch(const std::string& path);

}  // namespace cache
