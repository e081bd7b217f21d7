// Puts files where the user finds them. Each is a copy that appears whole, so a program that is running
// or a build that fails never meets half a file, and nothing done to it reaches the store.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "base/snapshot.h"
#include "cache/store.h"
#include "engine/action.h"
#include "engine/output_list.h"
#include "engine/result.h"

namespace engine {

// Paths are relative to the project's root. What is already right is left alone. Safe for several threads.
class Publisher {
 public:
  Publisher(Folders folders, cache::Store& store, base::Snapshot& snapshot);

  // Publishes the outputs that have a `publish` path, and removes what a failure left. False if the store has
  // lost one of those, or any output that is a folder.
  bool outputs(const Action& action, const Result& result);

  // Both are false when the store no longer has it.
  bool file(const std::string& path, const OutputFile& output);
  bool folder(const std::string& path, const base::Digest& tree, std::string_view inner = {});
  // Copies the files of a tree into a folder, which may hold others too. False likewise.
  bool files(const std::string& folder, const base::Digest& tree);

  // Replaces the folder at `path` with a copy of what a failed run left in `source`, as far as that goes.
  KeptFiles keep_files(const std::string& path, const std::string& source);

  bool is_there(const std::string& path, const base::Digest& digest, bool executable);
  void text(const std::string& path, std::string_view text, bool executable = false);
  // Copies a file that should have this digest. The digest is trusted only if `is_unchanged` holds
  // afterwards.
  void copy(const std::string& path, const std::string& source, const base::Digest& digest, bool executable,
            const std::function<bool()>& is_unchanged);
  void link(const std::string& path, const std::string& target);

  const Folders& folders() const { return folders_; }
  OutputList& list() { return list_; }
  const std::string& staging() const { return staging_; }
  // The files whose stamps must stay the same for the published outputs to be up to date.
  const base::FileStates& file_states() const { return file_states_; }

 private:
  // `fill` returns the digest of what it wrote, if that is known.
  void write(const std::string& path, bool executable,
             const std::function<std::optional<base::Digest>(int)>& fill);
  void clear_way_to(const std::string& path) const;
  void watch(const base::FileState& file_state);

  Folders folders_;
  std::string staging_;
  OutputList list_;
  cache::Store& store_;
  base::Snapshot& snapshot_;
  std::mutex mutex_;
  base::FileStates file_states_;
};

}  // namespace engine
