// Fetches packages and trees from where their manifests say: a folder, an archive, a URL or a git repository.
// Each goes its own way through the graph, and is checked before anything else reads it.
#pragma once

#include <string>
#include <vector>

#include "actions/fetch/fetch.h"
#include "actions/registry.h"
#include "project/package.h"
#include "project/sources/distdir.h"
#include "project/sources/lock_state.h"

namespace project {

struct SourceRequest {
  LockKey key;
  const Source* source = nullptr;
  const Package* owner = nullptr;  // whose manifest names the source

  std::string label() const { return key.of.empty() ? key.name : "@" + key.name; }
};

class Sources {
 public:
  Sources(actions::Registry& registry, const FetchOptions& options);

  LockState& lock() { return lock_; }
  const LockState& lock() const { return lock_; }

  // Equal for two that name the same content.
  struct Identity {
    std::string tree;    // a folder of this machine, or all that is fetched or unpacked at once
    std::string folder;  // within the latter

    bool operator==(const Identity&) const = default;
  };
  // Throws if a fetched package names files of this machine.
  Identity identity(const SourceRequest& wanted);
  // A LocalTree or a ProducedTree. There is one node for each key.
  engine::Future<engine::TreeSource> fetch(const SourceRequest& wanted);

  // For a dynamic node, once the source is fetched.
  SourceArchive archive_of(const SourceRequest& wanted);

  // For a dynamic node. Downloads a URL that has no hash yet. A build that names the two then needs no second
  // download.
  base::Digest hash_of(const SourceRequest& wanted);

 private:
  // A `path`: the real one on this machine, or one inside the package that was fetched.
  struct LocalSource {
    base::FileType type = base::FileType::Absent;
    std::string real;
    std::optional<engine::Produced> fetched;

    engine::Input::Content content() const;
  };

  LocalSource locate(const Package& owner, const Text& path);
  actions::Network network_for(const SourceRequest& wanted) const;
  engine::ActionId add(engine::Action action, const SourceRequest& wanted, const base::Span& declared,
                       bool is_quiet = false);
  std::string commit_of(const SourceRequest& wanted);
  engine::TreeSource unpatched(const SourceRequest& wanted);
  engine::TreeSource from_path(const SourceRequest& wanted);
  engine::TreeSource from_url(const SourceRequest& wanted);
  engine::TreeSource from_git(const SourceRequest& wanted, const std::string& commit);
  std::optional<std::string> archive_of_commit(const SourceRequest& wanted, const std::string& commit) const;
  void pin(const SourceRequest& wanted, const std::string& commit, const engine::TreeSource& tree);
  engine::TreeSource unpacked(engine::Input::Content archive, const SourceRequest& wanted);
  engine::Input::Content verified(engine::Input::Content archive, const SourceRequest& wanted);
  engine::TreeSource patched(engine::TreeSource tree, const SourceRequest& wanted);
  engine::TreeSource in_subdir(engine::TreeSource tree, const Text& subdir);
  engine::TreeSource when_built(engine::TreeSource tree);

  actions::Registry& registry_;
  engine::Engine& engine_;
  const FetchOptions& options_;
  LockState lock_;
  Distdir distdir_;
  std::map<LockKey, engine::Future<engine::TreeSource>> fetched_;
  std::map<LockKey, engine::Input::Content> originals_;  // the archive, or the tree before any patch
  base::TextMap<engine::ActionId> package_resolves_;     // by repository and revision
};

}  // namespace project
