// The client's side of git's upload-pack protocol, versions 0 and 2: listing refs, and asking for a pack.
//
// libgit2 1.5 has a client too, but it always takes a commit's whole history, which for an old project is
// many times its sources. A build needs one snapshot, so there is nothing to negotiate and little to do.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "actions/fetch/program/channel.h"
#include "actions/fetch/program/repository.h"

namespace actions {

// Connects when it is first needed, and retries what may pass.
class Remote {
 public:
  // As much as the server can leave out is left out.
  enum class Extent : uint8_t { Snapshot, Commits, Everything };

  Remote(const FetchSettings& settings, const GitConfig& config, Url url)
      : settings_(settings), config_(config), url_(std::move(url)) {}

  const Refs& refs();
  void fetch(const std::set<ObjectId>& wanted, Extent extent, Repository& into);
  // Asks for a commit that no ref names. False if the server lacks it, or does not serve such requests.
  bool fetch_by_id(const ObjectId& commit, Repository& into);

 private:
  void with_connection(const std::function<void()>& work);
  void connect();
  void list_refs();
  std::string pack_request(const std::set<ObjectId>& wanted, Extent extent) const;
  bool offers(const std::string& capability) const { return capabilities_.contains(capability); }

  const FetchSettings& settings_;
  const GitConfig& config_;
  Url url_;
  std::unique_ptr<Channel> channel_;
  bool is_version_2_ = false;
  std::set<std::string> capabilities_;
  std::optional<Refs> refs_;
};

}  // namespace actions
