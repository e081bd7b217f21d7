// One repository's URL, and the commits behind it. They are read from the cache, and git fetches only what
// the cache lacks.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actions/fetch/program/git_remote.h"
#include "actions/fetch/program/repository.h"
#include "base/diagnostic.h"

namespace actions {

class GitSource {
 public:
  GitSource(const FetchSettings& settings, const std::string& url);

  // As it was written, before any url.*.insteadOf.
  const Url& url() const { return url_; }

  // These give a commit, or throw PKG0006. `name` is HEAD or the full name of a branch or tag.
  ObjectId resolve_ref(const std::string& name);
  ObjectId resolve_rev(const std::string& digits);

  // Calls `use` with the commit's top folder. If that throws ObjectFault, the cache's repository is thrown
  // away and `use` is called again. `ref`, if any, is where the commit was. PKG0008 if it is gone.
  using User = std::function<void(const Repository&, const ObjectId& root)>;
  void with_commit(const ObjectId& commit, const std::string& ref, const User& use);

 private:
  GitRemote& remote();
  Repository& repository();
  void repairing(const std::function<void()>& work);
  void fetch_commit(const ObjectId& id, const std::string& ref);
  void fetch_all(GitRemote::Extent extent);
  base::Error gone(const ObjectId& commit, const std::string& ref);

  const FetchSettings& settings_;
  std::string written_url_;
  Url url_;
  std::optional<GitRemote> remote_;
  std::optional<Repository> repository_;
};

}  // namespace actions
