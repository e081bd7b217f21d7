// The local store, which any number of processes share.
//
//   blobs/ab/<hex>     a file, named by its SHA-256
//   trees/<hex>/       a read-only checkout of the tree whose encoding is that blob
//   results/ab/<hex>   a checksummed record under a key that the caller chose
//   tmp/<name>/        one process's lease and scratch folder, locked while it lives
//   claims             an empty file, whose locked bytes say what is being made
//   size               an estimate of the bytes held
//
// Invariants:
// - An entry appears by rename, whole, and a blob or tree never changes.
// - Nothing is believed unchecked. A damaged entry is removed and reads as absent, so nothing needs fsync.
// - A file's mtime is its last use. Eviction spares what was used since the oldest live lease began,
//   and trees that a process holds locked.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/digest.h"
#include "base/file.h"
#include "cache/tree.h"

namespace cache {

struct Settings {
  std::string folder;  // absolute
  uint64_t limit = 0;  // bytes
  bool is_default_folder = false;

  // From TENON_CACHE_DIR, XDG_CACHE_HOME or HOME, and TENON_CACHE_LIMIT.
  static Settings from_environment();
};

// "500M", "10G". `origin` names the option or variable, for the error.
uint64_t parse_size(std::string_view text, std::string_view origin);

// Where the store in that folder would have a blob. Whoever reads it there must check its content.
std::string blob_path_in(const std::string& folder, const base::Digest& digest);

class Store {
 public:
  explicit Store(Settings settings);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  const Settings& settings() const { return settings_; }
  // This process's folder on the store's file system. It goes when the store is closed.
  const std::string& scratch() const;

  base::Digest put_blob(std::string_view bytes);
  // Moves a regular file from the scratch folder into the store.
  base::Digest take_blob(const std::string& path);
  // These check the content and mark the blob as used.
  bool has_blob(const base::Digest& digest);
  std::optional<std::string> read_blob(const base::Digest& digest);
  std::string blob_path(const base::Digest& digest) const;

  // Moves a frozen folder from the scratch folder into the store, and pins it.
  std::shared_ptr<const Tree> take_tree(const std::string& folder, Tree tree);
  // Null if the tree or its checkout is gone. Otherwise the checkout stays until the store is closed.
  std::shared_ptr<const Tree> pin_tree(const base::Digest& digest);
  // Hashes a checkout, and removes it if it differs from its tree.
  bool check_tree(const base::Digest& digest);
  std::string tree_path(const base::Digest& digest) const;

  void put_record(const base::Digest& key, std::string bytes);
  std::optional<std::string> read_record(const base::Digest& key);
  std::string record_path(const base::Digest& key) const;

  // Says to other processes that this one is making what the key names, until the descriptor is closed.
  // Nullopt while another says so.
  std::optional<base::Fd> claim(const base::Digest& key) const;

  // Adds what this process stored to the estimate, and says whether that is now over the limit.
  bool update_estimate();
  void set_estimate(uint64_t bytes) const;
  // Takes a checkout out of the store at once, however long its files take to remove.
  void discard_tree(const base::Digest& digest);

 private:
  struct Pin {
    std::shared_ptr<const Tree> tree;
    base::Fd lock;
  };

  void take_lease();
  void write_entry(const std::string& path, std::string_view bytes);
  bool is_checked(const base::Digest& digest);
  void mark_checked(const base::Digest& digest);

  Settings settings_;
  std::string scratch_;
  base::Fd lease_;
  std::exception_ptr unwritable_;
  std::atomic<uint64_t> added_ = 0;
  std::mutex mutex_;
  std::set<base::Digest> checked_;
  std::map<base::Digest, Pin> pins_;
};

// Whether it is a link into the checkout of a tree, in any store.
bool leads_to_checkout(const std::string& link);

}  // namespace cache
