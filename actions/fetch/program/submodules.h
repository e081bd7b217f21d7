// Where a commit's submodules come from. A repository writes its own .gitmodules, so nothing in it is
// trusted: it includes no other file, and a remote repository's cannot name one of this machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "actions/fetch/program/url.h"

namespace actions {

// The URL of the submodule at `path` of the repository `owner`, or nullopt if `gitmodules` says, with
// `update = none`, that it is not to be fetched.
std::optional<std::string> submodule_url(std::string_view gitmodules, const std::string& path,
                                         const Url& owner);

}  // namespace actions
