// The project's folder, and the out/ in it.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/target.h"
#include "base/file.h"

namespace rules {

inline constexpr std::string_view compile_commands_name = "compile_commands.json";

// The nearest folder with a manifest, from `start` upwards; absolute, with no link in it.
std::string find_root(const std::string& start);

// out/PROFILE/TRIPLE.
std::string output_folder(const std::string& profile, const actions::Target& target);

// Those that builds have made.
std::vector<std::string> output_folders(const std::string& root);

// One Tenon at a time works in a project. The lock goes with its process, however that ends.
class Workspace {
 public:
  // Calls `waiting` first, if it has to wait.
  Workspace(std::string root, const std::function<void()>& waiting);

  const std::string& root() const { return root_; }
  std::string staging() const;
  // Where `verify` builds for the second time.
  std::string second_root() const;
  std::string state_path(const std::string& output_folder) const;

  // Makes what commands expect of out/, when they are run by hand.
  void prepare(const std::string& state_path) const;
  // Removes what Tenon put in the project, and nothing else.
  void clean() const;

 private:
  std::string in_out(std::string_view name) const;

  std::string root_;
  base::Fd lock_;
};

}  // namespace rules
