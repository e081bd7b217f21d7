// Reads tenon.toml. All that can be checked without other files is checked here, for every platform.
#pragma once

#include <string>
#include <string_view>

#include "project/manifest/model.h"

namespace project {

// `file` is its name for messages.
Manifest parse_manifest(std::string_view text, const std::string& file);

// Its [workspace] alone, whatever is wrong with its other tables.
std::optional<WorkspaceTable> parse_workspace(std::string_view text, const std::string& file);

// Whether a package, tree, program or profile may have this name, which becomes part of paths.
bool is_valid_name(std::string_view name);
// Throws PKG0002 for one that is not valid. `what` is, for example, "a package".
Text checked_name(const Text& name, std::string_view what);

// The help for a name that is not among the known ones: the nearest, a few of them, or else `if_none`.
std::string choices_for(std::string_view name, const std::vector<std::string>& known,
                        const std::string& if_none);

}  // namespace project
