// What a project is configured with, in terms that CMake and Meson share. Paths are absolute ones of the
// sandbox.
#pragma once

#include <map>

#include "actions/compile/compile.h"

namespace actions {

using Options = std::map<std::string, std::string, std::less<>>;

struct ConfigureSettings {
  Platform platform;
  CompileOptions profile;
  std::string source;
  std::string build;
  std::string prefix;
  bool is_dependency = false;  // it is built static, and without its tests, examples and docs
  bool can_run = true;         // programs for the platform, by themselves or under the runner
  bool finds_all = false;      // of this machine's packages, and otherwise only `system`
  Words system;
  Words prefixes;
  Words include_folders;
  Words tool_prefixes;
  Options fetched;         // the folders of sources that stand in for downloads, by name
  Options options;         // the user's, which win
  std::string frameworks;  // the folder of those in Apple's SDK
};

}  // namespace actions
