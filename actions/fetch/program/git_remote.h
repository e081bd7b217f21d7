// A repository that the user's `git` reaches for us, over HTTP or ssh or on this machine.
//
// Git gets only a URL that Url has checked, and object ids: no name from a manifest or a server. A login
// travels in git's environment, because git would pass a URL on to its own helpers as an argument.
// Redirects are followed here. Git would send the first server's extra headers on to the next.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "actions/fetch/program/git_command.h"
#include "actions/fetch/program/logins.h"
#include "actions/fetch/program/repository.h"

namespace actions {

struct Ref {
  ObjectId id;
  ObjectId commit;  // differs for an annotated tag
};

// By full name, such as HEAD or refs/tags/v1.
using Refs = std::map<std::string, Ref>;

// Reads what `git ls-remote` prints. Throws if the ids are those of SHA-256.
Refs parse_refs(std::string_view listing, const Url& source);

class GitRemote {
 public:
  enum class Extent : uint8_t {
    Snapshot,  // the files, and no history if the server allows that
    Commits,   // the history, and no files if the server allows that
    Everything
  };

  GitRemote(const FetchSettings& settings, const std::string& url);

  // After url.*.insteadOf.
  const Url& url() const { return source_; }
  // The branches and tags, as they were at the first call. HEAD costs a listing of all the server's refs.
  const Refs& refs(bool needs_head = false);
  void fetch(const std::set<ObjectId>& wanted, Extent extent, Repository& into);
  // For a commit that no ref names. False if the server declines.
  bool fetch_by_id(const ObjectId& commit, Repository& into);

 private:
  void fetch_pack(const std::set<ObjectId>& wanted, const std::string& option, Repository& into);
  GitResult contact(const GitCommand& command);
  GitResult attempt(GitCommand command);
  void configure_http(GitCommand& command) const;
  void configure_ssh(GitCommand& command) const;
  bool is_configured(const std::string& key) const;
  void follow(const std::string& location);
  void take_next_login();

  const FetchSettings& settings_;
  Url source_;
  Logins logins_;
  Url address_;  // after redirects, with the login to try; without one, git asks its credential helpers
  std::optional<Refs> refs_;
};

}  // namespace actions
