// Puts files where the user finds them. Each is a copy that appears whole, so a program that is running
// or a build that fails never meets half a file, and nothing done to it reaches the store.
#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "base/snapshot.h"
#include "cache/store.h"
#include "engine/result.h"

namespace engine {

// Paths are relative to the project's root. What is already right is left alone. Safe for several threads.
class Publisher {
 public:
  // `staging` is a folder of our own on the file system of the outputs.
  Publisher(std::string root, std::string staging, cache::Store& store, base::Snapshot& snapshot);

  // Both are false when the store no longer has it.
  bool file(const std::string& path, const OutputFile& output);
  bool folder(const std::string& path, const base::Digest& tree, std::string_view inner = {});

  bool is_there(const std::string& path, const base::Digest& digest, bool executable);
  void text(const std::string& path, std::string_view text, bool executable = false);
  void link(const std::string& path, const std::string& target);

  const std::string& root() const { return root_; }
  const std::string& staging() const { return staging_; }
  // What must stay as it is for all that was published to stay so.
  const base::Sightings& sightings() const { return sightings_; }

 private:
  void write(const std::string& path, const base::Digest& digest, bool executable,
             const std::function<void(int)>& fill);
  void clear_way_to(const std::string& path) const;
  void watch(const base::Sighting& sighting);

  std::string root_;
  std::string staging_;
  cache::Store& store_;
  base::Snapshot& snapshot_;
  std::mutex mutex_;
  base::Sightings sightings_;
};

}  // namespace engine
