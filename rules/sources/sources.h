// Brings packages and trees from where their manifests say: a folder, an archive, a URL or a git
// repository. Many are brought in the same rounds, and each is checked before anything else reads it.
#pragma once

#include <string>
#include <vector>

#include "actions/fetch/fetch.h"
#include "rules/package.h"
#include "rules/sources/distdir.h"
#include "rules/sources/pins.h"
#include "rules/steps.h"

namespace rules {

struct Want {
  LockKey key;
  const Source* source = nullptr;
  const Package* owner = nullptr;  // whose manifest names the source

  std::string label() const { return key.of.empty() ? key.name : "@" + key.name; }
};

class Sources {
 public:
  Sources(Steps& steps, const FetchOptions& options);

  Pins& pins() { return pins_; }
  const Pins& pins() const { return pins_; }

  // Equal for two that name the same content. Throws if a fetched package names files of this machine.
  std::string identity(const Want& want);
  // A LocalTree or a ProducedTree for each. Throws engine::StepFailed.
  std::vector<engine::TreeSource> bring(const std::vector<Want>& wants);
  // Downloads a URL that has no hash yet. A build that names the two then needs no second download.
  base::Digest hash_of(const Want& want);

 private:
  // A `path`: the real one on this machine, or one inside the package that was fetched.
  struct Located {
    base::FileType type = base::FileType::Absent;
    std::string real;
    std::optional<engine::Produced> fetched;

    engine::Input::Content content() const;
  };

  Located locate(const Package& owner, const Text& path);
  actions::Network network_for(const Want& want) const;
  engine::ActionId add(engine::Action action, const Want& want, std::string_view verb,
                       const base::Span& declared);
  std::vector<std::string> resolve(const std::vector<Want>& wants);
  engine::TreeSource from_path(const Want& want);
  engine::TreeSource from_url(const Want& want);
  engine::TreeSource from_git(const Want& want, const std::string& commit);
  std::optional<std::string> archive_of_commit(const Want& want, const std::string& commit) const;
  void pin(const Want& want, const std::string& commit, const engine::TreeSource& tree);
  engine::TreeSource unpacked(engine::Input::Content archive, const Want& want);
  engine::Input::Content verified(engine::Input::Content archive, const Want& want);
  engine::TreeSource patched(engine::TreeSource tree, const Want& want);
  void require(const std::vector<engine::TreeSource>& trees);

  Steps& steps_;
  engine::Engine& engine_;
  const FetchOptions& options_;
  Pins pins_;
  Distdir distdir_;
};

}  // namespace rules
