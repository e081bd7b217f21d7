// How the caller looks at the machine while it decides what the actions are. All that it learns here is
// written to the state file, so the next build knows whether it would decide the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/size_limit.h"
#include "base/snapshot.h"
#include "engine/state.h"

namespace engine {

struct CommandOutput {
  int status = 0;
  std::string text;  // its standard output or, if it failed, its standard error
};

// For one thread. Paths are absolute, and links are followed.
class Reads {
 public:
  explicit Reads(base::Snapshot& snapshot) : snapshot_(snapshot) {}

  base::Stamp stamp(const std::string& path);
  std::optional<std::string> text(const std::string& path, const base::SizeLimit& limit = {});
  std::optional<std::string> real_path(const std::string& path);
  std::vector<base::FolderEntry> list(const std::string& folder);
  // Nullopt when it is unset or empty.
  std::optional<std::string> variable(std::string_view name);
  // Runs a quick command that changes nothing, once in a build. Every later build runs it again, to compare.
  CommandOutput output_of(const std::vector<std::string>& command);

  base::Snapshot& snapshot() const { return snapshot_; }
  base::FileStates& file_states() { return file_states_; }
  const Variables& variables() const { return variables_; }

 private:
  base::Snapshot& snapshot_;
  base::FileStates file_states_;
  Variables variables_;
};

}  // namespace engine
