// The project's lock during one command: what it pins, what gets added, and whether it may change.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "project/manifest/model.h"
#include "project/request.h"
#include "project/sources/lock.h"

namespace project {

struct LockChange {
  std::string name;
  std::string from;  // commits
  std::string to;
};

class LockState {
 public:
  LockState(engine::Engine& engine, const FetchOptions& options);

  // Null if the source must be resolved: it is new, changed or being updated. An entry for other submodules
  // still gives the commit. Throws PKG0011 under --locked.
  const LockEntry* find(const LockKey& key, const Source& source) const;
  // Gives a package that has no entry the commit of another from the same revision of the same repository.
  void share_commit(const LockKey& key, const Source& source);
  // Nullopt if the lock does not say what the source holds.
  std::optional<std::string> hash_of(const LockKey& key, const Source& source) const;
  bool has(const LockKey& key) const { return before_.contains(key); }
  // The commit that a git source is pinned to, by the lock or by this build. Empty if there is none.
  std::string commit_of(const LockKey& key) const;
  // Throws PKG0008 if the lock has another hash for that commit.
  void pin(const LockKey& key, const Source& source, const std::string& commit, const std::string& hash);

  // A source that a manifest names stays in the lock, whether or not this build reads it.
  void keep(const LockKey& key, const Source& source, const std::optional<std::string>& version = {});
  // For a build that does not know all that the manifests name.
  void keep_the_rest() { after_.insert(before_.begin(), before_.end()); }
  // Writes the lock if it has changed, and says which commits moved. Throws PKG0011 under --locked.
  std::vector<LockChange> save();

 private:
  bool is_updating(const LockKey& key, const Source& source) const;

  engine::Engine& engine_;
  const FetchOptions& options_;
  Lock before_;
  Lock pinned_;
  Lock after_;
  bool has_crlf_ = false;
};

}  // namespace project
