// The git repository that a folder lies in, read without git.
#pragma once

#include <optional>
#include <string>

#include "engine/reads.h"

namespace project {

struct Repository {
  std::string work_tree;
  std::string folder;  // with its HEAD
  std::string common;  // with its branches and tags; a linked worktree has those in the main one
};

// A later build finds a repository that has appeared at or above the folder.
std::optional<Repository> find_repository(std::string folder, engine::Reads& reads);

// Empty if there is none yet, or if the repository keeps its references in a reftable.
std::string head_commit(const Repository& repository, engine::Reads& reads);

// The start of a command for the user's git, which changes nothing in the repository.
std::vector<std::string> git_in(const std::string& work_tree);

}  // namespace project
