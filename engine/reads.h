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

  base::Stamp stamp(const std::string& path) { return follow(path, read_.whole); }
  base::FileType type(const std::string& path) { return follow(path, read_.shapes).type; }
  std::optional<std::string> text(const std::string& path, const base::SizeLimit& limit = {});
  // For a file whose comments do not matter; see engine/comments.h.
  std::optional<std::string> commented_text(const std::string& path, const base::SizeLimit& limit);
  // Of a C++ source, whose text matters no further.
  ModuleLines module_lines(const std::string& path);
  std::optional<std::string> real_path(const std::string& path);
  std::vector<base::FolderEntry> list(const std::string& folder);
  // Nullopt when it is unset or empty.
  std::optional<std::string> variable(std::string_view name);
  // Runs a quick command that changes nothing, once in a build. Every later build runs it again, to compare.
  CommandOutput output_of(const std::vector<std::string>& command);

  base::Snapshot& snapshot() const { return snapshot_; }
  // Where only the type of a file matters, or the names in a folder.
  base::FileStates& shapes() { return read_.shapes; }
  PlanReads& all() { return read_; }
  const Variables& variables() const { return variables_; }

 private:
  base::Stamp follow(const std::string& path, base::FileStates& seen);

  base::Snapshot& snapshot_;
  PlanReads read_;
  Variables variables_;
};

}  // namespace engine
