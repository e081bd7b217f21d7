#include "cache/upkeep.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <limits>

#include "base/diagnostic.h"
#include "base/filesystem.h"
#include "base/path.h"
#include "base/stamp.h"
#include "cache/mark.h"

namespace cache {
namespace {

enum class Kind : uint8_t { Tree, Blob, Result, Repository };

struct Entry {
  Kind kind;
  base::Digest digest;
  std::string path;
  uint64_t bytes;
  int64_t used_ns;
};

std::vector<base::FolderEntry> children(const std::string& folder) { return base::entries_in(folder); }

uint64_t bytes_on_disk(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? static_cast<uint64_t>(status.st_blocks) * 512 : 0;
}

uint64_t bytes_below(const std::string& folder) {
  uint64_t bytes = 0;
  try {
    base::walk_folder(folder, [&](const std::string& inner, base::FileType /*type*/) {
      bytes += bytes_on_disk(base::join(folder, inner));
    });
  } catch (const base::Error&) {
    // Another process is removing it, or it is another user's.
  }
  return bytes;
}

int64_t last_use(Kind kind, const std::string& path) {
  // A folder's stamp has its times only with the slash.
  return base::stamp_of((kind == Kind::Repository ? path + "/" : path).c_str()).modified_ns;
}

// Only names that the store gives are entries, so a cache in a folder with other files harms none of them.
std::vector<Entry> all_entries(const Store& store) {
  std::vector<Entry> entries;
  const auto add_folder = [&](Kind kind, const std::string& folder) {
    for (const base::FolderEntry& child : children(folder)) {
      const std::optional<base::Digest> digest = base::Digest::from_hex(child.name);
      if (!digest) continue;
      const std::string path = base::join(folder, child.name);
      // A checkout keeps its fixed time, so its use shows on the blob of its encoding.
      const std::string timed = kind == Kind::Tree ? store.blob_path(*digest) : path;
      const uint64_t bytes =
          bytes_on_disk(path) + (child.type == base::FileType::Folder ? bytes_below(path) : 0);
      entries.push_back({kind, *digest, path, bytes, last_use(kind, timed)});
    }
  };
  const std::string& root = store.settings().folder;
  add_folder(Kind::Tree, base::join(root, "trees"));
  add_folder(Kind::Repository, base::join(root, "git"));
  for (const auto& [kind, name] : {std::pair(Kind::Blob, "blobs"), std::pair(Kind::Result, "results")}) {
    const std::string folder = base::join(root, name);
    for (const base::FolderEntry& shard : children(folder)) add_folder(kind, base::join(folder, shard.name));
  }
  return entries;
}

void count(Usage& usage, const Entry& entry) {
  usage.bytes += entry.bytes;
  if (entry.kind == Kind::Tree) ++usage.trees;
  if (entry.kind == Kind::Blob) ++usage.blobs;
  if (entry.kind == Kind::Result) ++usage.results;
  if (entry.kind == Kind::Repository) ++usage.repositories;
}

// Removes the scratch folders of dead processes, and returns when the oldest other live one began.
int64_t sweep_leases(const Store& store) {
  int64_t oldest = std::numeric_limits<int64_t>::max();
  const std::string leases(base::parent(store.scratch()));
  for (const base::FolderEntry& child : children(leases)) {
    const std::string path = base::join(leases, child.name);
    if (path == store.scratch() || !is_scratch(path)) continue;
    const base::Fd folder = base::try_open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    if (!folder) continue;
    if (flock(folder.get(), LOCK_EX | LOCK_NB) != 0) {
      const base::Stamp began = base::stamp_at(folder.get(), "began", false);
      if (began.type == base::FileType::File) oldest = std::min(oldest, began.modified_ns);
      continue;
    }
    try {
      base::remove_tree(path);
    } catch (const base::Error&) {  // NOLINT(bugprone-empty-catch): another user's, who will remove it
    }
  }
  return oldest;
}

bool remove_unless_used(Store& store, const Entry& entry) {
  if (entry.kind == Kind::Blob || entry.kind == Kind::Result)
    return last_use(entry.kind, entry.path) == entry.used_ns && unlink(entry.path.c_str()) == 0;
  const base::Fd folder = base::try_open(entry.path, O_RDONLY | O_DIRECTORY);
  if (!folder || flock(folder.get(), LOCK_EX | LOCK_NB) != 0) return false;
  if (entry.kind == Kind::Tree) {
    store.discard_tree(entry.digest);
    return true;
  }
  // Moved aside first, so that a fetch finds the repository whole or not at all.
  const std::string aside = base::join(store.scratch(), base::unique_name());
  if (last_use(entry.kind, entry.path) != entry.used_ns ||
      std::rename(entry.path.c_str(), aside.c_str()) != 0)
    return false;
  base::remove_tree(aside);
  return true;
}

bool is_whole(Store& store, const Entry& entry) {
  if (entry.kind == Kind::Tree) return store.check_tree(entry.digest);
  if (entry.kind == Kind::Blob) return store.has_blob(entry.digest);
  return store.read_record(entry.digest).has_value();
}

}  // namespace

Usage measure(Store& store) {
  Usage usage;
  for (const Entry& entry : all_entries(store)) count(usage, entry);
  return usage;
}

Eviction evict(Store& store, uint64_t limit) {
  std::vector<Entry> entries = all_entries(store);
  // Leases are read after the entries: a build that began since has used none of them at the times seen.
  const int64_t in_use_since = sweep_leases(store);
  // A checkout stays before the blob of its encoding, whose time it shares.
  std::ranges::stable_sort(entries, {}, &Entry::used_ns);
  Eviction eviction;
  for (const Entry& entry : entries) eviction.bytes_left += entry.bytes;
  for (const Entry& entry : entries) {
    if (eviction.bytes_left <= limit || entry.used_ns >= in_use_since) break;
    if (!remove_unless_used(store, entry)) continue;
    eviction.bytes_left -= entry.bytes;
    count(eviction.removed, entry);
  }
  store.set_estimate(eviction.bytes_left);
  return eviction;
}

Verification verify(Store& store) {
  Verification verification;
  for (const Entry& entry : all_entries(store)) {
    if (entry.kind == Kind::Repository) continue;  // its reader checks each object, and repairs it
    if (base::type_of(entry.path) == base::FileType::Absent) continue;  // evicted meanwhile
    count(verification.checked, entry);
    if (!is_whole(store, entry)) verification.damaged.push_back(entry.path);
    if (entry.kind == Kind::Tree) continue;
    // Checking is no use: the entry keeps its place in the order of eviction.
    constexpr int64_t second_ns = 1'000'000'000;
    const timespec times[] = {{0, UTIME_OMIT}, {entry.used_ns / second_ns, entry.used_ns % second_ns}};
    utimensat(AT_FDCWD, entry.path.c_str(), times, 0);
  }
  return verification;
}

}  // namespace cache
