// The two keys in a plain remote action cache.
//
// A first key has eight numbered slots, each with one path set, since some servers never overwrite. A slot's
// key is a hash of the first key and the slot's number, and its note is the encoded path set. A second key's
// note is the encoded Result. Its files are outputs/NAME for each output, and trees/N for each file in an
// output folder.
//
// Nothing that is downloaded is believed: a path set is only looked up in our own view, a result must fit the
// action's outputs, and every blob and tree is hashed. Races cost misses, and no more.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "engine/keys.h"
#include "remote/config.h"

namespace engine {

// Safe for several threads.
class RemoteCache {
 public:
  RemoteCache(remote::Client& remote, cache::Store& store) : remote_(remote), store_(store) {}
  RemoteCache(const RemoteCache&) = delete;
  RemoteCache& operator=(const RemoteCache&) = delete;
  ~RemoteCache();

  // `second_of` gives the second key for a path set. Folders come down with the result, and files only if
  // they are published, or with `whole`.
  std::optional<Result> find(const Action& action, const base::Digest& first, bool whole,
                             const std::function<base::Digest(const PathSet&)>& second_of);
  // Brings those that the store lacks, as far as the remote has them.
  void fetch(const std::vector<remote::Blob>& blobs);
  // Makes a tree of entries that another machine named. Null if they are no tree, or a blob cannot be had.
  std::shared_ptr<const cache::Tree> check_out(const std::vector<cache::TreeEntry>& entries);

  // Returns at once. Unless it `is_new`, a result that the remote has whole is left alone.
  void offer(const Action& action, const base::Digest& first, std::shared_ptr<const Result> result,
             bool is_new);
  // Waits for what was offered.
  void finish();

 private:
  bool bring(const Action& action, const Result& result, bool whole);
  bool has_all(const std::vector<remote::Blob>& blobs);
  std::optional<remote::RemoteEntry> entry_for(const std::vector<Output>& outputs, const Result& result);
  void upload(const std::vector<Output>& outputs, const base::Digest& first, const Result& result,
              bool is_new);
  void work();

  remote::Client& remote_;
  cache::Store& store_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> offers_;
  std::vector<std::thread> threads_;
  size_t idle_ = 0;
  bool finishing_ = false;
};

}  // namespace engine
