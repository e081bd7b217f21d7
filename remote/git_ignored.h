// Asks git which files it ignores. Those are often private, such as keys, dumps and local settings, and must
// not be uploaded unasked.
#pragma once

#include <optional>
#include <set>
#include <string>

namespace remote {

// Files and whole folders, from `folder`; none outside a repository. Nullopt if git cannot say.
std::optional<std::set<std::string, std::less<>>> ignored_by_git(const std::string& folder);

}  // namespace remote
