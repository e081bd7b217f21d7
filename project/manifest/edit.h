// Changes a manifest as text, so that its comments, layout and line endings stay as they are.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace project {

using KeyPath = std::vector<std::string>;

// The text is valid TOML. Both throw PKG0002 if the table is written inline, as in `dependencies = { ... }`.
std::string with_entry(std::string_view text, const KeyPath& table, const std::string& name,
                       const std::string& value);
std::string without_entry(std::string_view text, const KeyPath& table, const std::string& name);

}  // namespace project
