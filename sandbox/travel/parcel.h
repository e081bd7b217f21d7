// A view as files to send to an executor.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cache/remote/remote.h"
#include "sandbox/view.h"

namespace sandbox {

struct Parcel {
  std::shared_ptr<const std::vector<cache::RemoteFile>> files;
  std::vector<std::pair<std::string, std::string>> links;
  std::vector<std::string> folders;
  base::Sightings sightings;  // that all this rests on
  std::string objection;      // if it must not be sent, why
};

// Safe for several threads.
class Packer {
 public:
  explicit Packer(cache::Store& store) : store_(store) {}

  // All that lies below the work folder, but for sealed trees.
  Parcel pack(View& view);
  // One file or folder of a sealed tree, with what its links lead to. Digests are kept under the tree's
  // identity.
  const Parcel& pack_sealed(const Mount& mount, const std::string& identity, const std::string& inner);

 private:
  void add(View& view, const Node& node, std::vector<cache::RemoteFile>& files, Parcel& parcel);
  std::string objection_to(const Node& file);

  cache::Store& store_;
  std::mutex mutex_;
  std::map<std::string, std::optional<std::set<std::string, std::less<>>>> ignored_;
  std::map<std::string, Parcel> sealed_;
};

}  // namespace sandbox
