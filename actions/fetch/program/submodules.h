// Where a commit's submodules come from. A repository writes its own .gitmodules, so nothing in it is
// trusted: it includes no other file, and a remote repository's cannot name one of this machine.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/fetch/program/url.h"

namespace actions {

// Which submodules the manifest asks for. Paths are from the top of the whole tree.
struct SubmoduleChoice {
  std::optional<std::vector<std::string>> paths;  // absent for all

  // Whether it, or one nested in it, is listed.
  bool names(const std::string& path) const;
  // Also when it lies below a listed path.
  bool allows(const std::string& path) const;
  // Throws PKG0002 for a listed path that has none of the `found` submodules at or below it.
  void check(const std::vector<std::string>& found) const;
};

// The URL of the submodule at `path` of the repository `owner`. Nullopt if git would leave its folder empty,
// because `gitmodules` lacks it or says `update = none`, unless it `is_named` in the manifest.
std::optional<std::string> submodule_url(std::string_view gitmodules, const std::string& path,
                                         const Url& owner, bool is_named);

}  // namespace actions
