// Finds the project's root, and locks, marks and cleans Tenon's folder for the project (Bazel's output base).
// That folder is out/, unless the user names another.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/toolchain/platform.h"
#include "base/file.h"
#include "engine/engine.h"

namespace project {

inline constexpr std::string_view compile_commands_name = "compile_commands.json";

// out/PROFILE/TRIPLE.
std::string output_folder(const std::string& profile, const actions::Platform& platform);

// Those that builds have made.
std::vector<std::string> output_folders(const engine::Folders& folders);

// Removes the state file and the journals of one, and the folders that this empties.
void remove_records(const engine::Folders& folders, const std::string& output_folder);

// A message or a flag, with each path into out/ leading to where that folder is.
std::string with_real_out(const engine::Folders& folders, std::string_view text);

// Whether out/ is neither Tenon's nor free for it to take.
bool is_foreign_out(const engine::Folders& folders);

// What the link beside the manifest leads to, and whether a link that is there may be replaced or removed.
std::string compile_commands_target(const engine::Folders& folders);
bool has_own_compile_commands(const std::string& root);

// Puts that link in place, if its folder can be written. A note if something else has the name.
std::optional<base::Diagnostic> link_compile_commands(engine::Engine& engine);

// One Tenon at a time works in an out/. The lock goes with its process, however that ends.
class OutputBase {
 public:
  // Calls `waiting` first, if it has to wait. Throws ENV0008 for a folder that is not this project's.
  OutputBase(engine::Folders folders, const std::function<void()>& waiting);

  const engine::Folders& folders() const { return folders_; }
  const std::string& root() const { return folders_.root; }
  // Where `verify` builds for the second time.
  std::string second_root() const;
  std::string state_path(const std::string& output_folder) const;

  // Marks out/, and makes what commands expect of it when they are run by hand.
  void prepare(const std::string& state_path) const;
  // Removes what Tenon put in the project, and nothing else.
  void clean() const;

 private:
  std::string in_out(std::string_view name) const;
  void lock(const std::function<void()>& waiting);
  void refuse_other_project() const;
  void mark() const;

  engine::Folders folders_;
  base::Fd lock_;
};

}  // namespace project
