// One build's picture of the disk: each path is looked at once, and each file hashed once.
//
// A file state is a path with the stamp that it had. Whatever was learnt from a path holds for as long as
// the stamp does, but only if a later write cannot leave the stamp as it was. So a file as young as the
// clock's current tick is waited for, and one whose time lies in the future is not trusted. Nor is one that
// is open for writing when it is hashed, since of the writes through a shared mapping only the first sets a
// time.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/digest.h"
#include "base/stamp.h"

namespace base {

// Of the names and types.
Digest digest_of(const std::vector<FolderEntry>& entries);

class FileState {
 public:
  FileState(std::string path, const Stamp& stamp, bool trusted, std::optional<Digest> digest)
      : path(std::move(path)), stamp(stamp), trusted_(trusted), digest_(digest) {}

  const std::string path;
  const Stamp stamp;

  // Whether a later build may rely on the stamp.
  bool trusted() const { return trusted_ && !outdated_; }
  // True once the path is known to have changed since.
  bool outdated() const { return outdated_; }
  // Of a file that has been hashed, or of a folder that has been listed.
  std::optional<Digest> known_digest() const;

 private:
  friend class Snapshot;
  mutable std::atomic<bool> trusted_;
  mutable std::atomic<bool> outdated_ = false;
  mutable std::mutex mutex_;
  mutable std::optional<Digest> digest_;
  mutable std::optional<std::vector<FolderEntry>> entries_;
};

using FileStates = std::vector<const FileState*>;

// Keeps the digests of large files for other builds, such as the compiler's for a new checkout. A key stands
// for a path with its stamp.
struct DigestMemory {
  std::function<std::optional<Digest>(const Digest& key)> find;
  std::function<void(const Digest& key, const Digest& digest)> keep;
};

// What an earlier build knew of a path that has not changed since. Its file state is made when the path is
// first looked at, and is put in `made`.
struct Unchanged {
  Stamp stamp;
  std::optional<Digest> digest;
  std::atomic<const FileState*>& made;
};

// Safe for several threads. File states live as long as the snapshot.
class Snapshot {
 public:
  // Before any other use.
  void remember_in(DigestMemory memory) { memory_ = std::move(memory); }
  void take_from(std::function<std::optional<Unchanged>(std::string_view path)> unchanged) {
    unchanged_ = std::move(unchanged);
  }

  // A final link is not followed. "folder/" gives the file state that `entries` takes.
  const FileState& look(std::string_view path);
  // Takes a stamp that the caller vouches for, in place of any earlier one.
  const FileState& adopt(std::string path, const Stamp& stamp, std::optional<Digest> digest);

  // Of a regular file. One that may not be read has the digest of all zeros.
  Digest digest(const FileState& file);
  const std::vector<FolderEntry>& entries(const FileState& folder);

  // Looks again, and says whether the file state still holds. If not, the next `look` makes a new one.
  bool holds(const FileState& file_state);
  // Grows whenever a file state is found to be outdated.
  uint64_t generation() const { return generation_; }

 private:
  const FileState* known(std::string_view path);
  void outdate(const FileState& file_state);

  DigestMemory memory_;
  std::function<std::optional<Unchanged>(std::string_view)> unchanged_;
  std::mutex mutex_;
  std::deque<FileState> file_states_;
  std::unordered_map<std::string_view, const FileState*> by_path_;
  std::atomic<uint64_t> generation_ = 0;
};

}  // namespace base
