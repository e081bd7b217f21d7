// The actions that use the network. They run as the user, with the user's environment, so private sources
// work as they do for git and curl. A URL may hold a secret, so it is passed in the environment and not in
// the command. A key holds only a hash of the URL without its login.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/action.h"

namespace actions {

struct Network {
  bool offline = false;
  std::string repositories;  // the folder for bare repositories
  std::string progress;      // a file where the step says how far it is
};

// The action's output is the file. Without a hash the action is never cached. With a hash it is cached for
// these URLs, so a URL that has never served the file is still contacted. With `by_hash_alone`, any blob in
// the store that has the hash will do.
engine::Action download_action(const std::vector<std::string>& urls, const std::optional<base::Digest>& hash,
                               bool by_hash_alone, const Network& network);

// Its output is a line with the commit, and is never cached. `kind` is head, tag, branch or rev.
engine::Action resolve_action(const std::string& url, std::string_view kind, const std::string& name,
                              const Network& network);

// Its output is the commit's tree, with the submodules at the given paths, or else with all. `ref` is where
// to look for the commit first.
engine::Action checkout_action(const std::string& url, const std::string& commit, const std::string& ref,
                               const std::optional<std::vector<std::string>>& submodules,
                               const Network& network);

// The same for every spelling of one repository's URL.
std::string repository_identity(std::string_view url);

}  // namespace actions
