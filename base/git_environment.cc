#include "base/git_environment.h"

#include <algorithm>
#include <string_view>

#include "base/text.h"

namespace base {

std::vector<std::string> git_environment() {
  // Those of `git rev-parse --local-env-vars` that are not the user's settings, and those of a server's
  // hooks.
  constexpr std::string_view local[] = {"GIT_ALTERNATE_OBJECT_DIRECTORIES=",
                                        "GIT_COMMON_DIR=",
                                        "GIT_CONFIG=",
                                        "GIT_DIR=",
                                        "GIT_GRAFT_FILE=",
                                        "GIT_IMPLICIT_WORK_TREE=",
                                        "GIT_INDEX_FILE=",
                                        "GIT_INTERNAL_SUPER_PREFIX=",
                                        "GIT_NAMESPACE=",
                                        "GIT_NO_REPLACE_OBJECTS=",
                                        "GIT_OBJECT_DIRECTORY=",
                                        "GIT_PREFIX=",
                                        "GIT_QUARANTINE_PATH=",
                                        "GIT_REPLACE_REF_BASE=",
                                        "GIT_SHALLOW_FILE=",
                                        "GIT_WORK_TREE="};
  std::vector<std::string> variables = environment_variables();
  std::erase_if(variables, [&](const std::string& variable) {
    return std::ranges::any_of(local, [&](std::string_view name) { return variable.starts_with(name); });
  });
  return variables;
}

}  // namespace base
