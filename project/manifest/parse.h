// Reads tenon.toml. All that can be checked without other files is checked here, for every platform.
#pragma once

#include <string>
#include <string_view>

#include "project/manifest/model.h"

namespace project {

// `file` is its name for messages.
Manifest parse_manifest(std::string_view text, const std::string& file);

// Whether a package, tree, program or profile may have this name, which becomes part of paths.
bool is_valid_name(std::string_view name);

}  // namespace project
