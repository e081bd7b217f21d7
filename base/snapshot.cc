#include "base/snapshot.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <thread>

#include "base/bytes.h"
#include "base/diagnostic.h"

namespace base {
namespace {

constexpr int64_t second_ns = 1'000'000'000;

// How long until a write would give the file a later time than it has.
int64_t time_to_settle_ns(const Stamp& stamp) {
  if (stamp.changed_ns == 0) return 0;
  // Whole seconds betray a file system that keeps no more, and FAT keeps only every other second.
  const int64_t grain = stamp.changed_ns % second_ns == 0 ? 2 * second_ns : 1;
  return stamp.changed_ns + grain - file_clock_ns();
}

// The stamp, and whether it can be trusted.
std::pair<Stamp, bool> settled_stamp(const std::string& path) {
  constexpr int64_t longest_tick_ns = 10'000'000;
  const Stamp stamp = stamp_of(path.c_str());
  const int64_t wait = time_to_settle_ns(stamp);
  if (wait <= 0) return {stamp, true};
  if (wait > (stamp.changed_ns % second_ns == 0 ? 2 * second_ns : 0) + 2 * longest_tick_ns)
    return {stamp, false};
  constexpr int64_t step_ns = 250'000;
  for (int64_t slept = 0; slept < wait + 2 * longest_tick_ns; slept += step_ns) {
    std::this_thread::sleep_for(std::chrono::nanoseconds(step_ns));
    if (time_to_settle_ns(stamp) <= 0) return {stamp, true};
  }
  return {stamp, false};
}

// The kernel gives no lease on such a file. It answers only the file's owner, and a network file system
// refuses for reasons of its own.
bool is_open_for_writing(int fd) {
  fcntl(fd, F_SETSIG, SIGURG);  // a writer that comes during the lease would otherwise end us with SIGIO
  if (fcntl(fd, F_SETLEASE, F_RDLCK) == 0) {
    fcntl(fd, F_SETLEASE, F_UNLCK);
    return false;
  }
  struct statfs disk{};
  return errno == EAGAIN && fstatfs(fd, &disk) == 0 && disk.f_type != NFS_SUPER_MAGIC &&
         disk.f_type != CIFS_SUPER_MAGIC && disk.f_type != SMB2_SUPER_MAGIC;
}

// A small file is as quickly hashed. Whole seconds may come from an image, whose next version has the same
// times.
std::optional<Digest> memory_key(const FileState& file) {
  constexpr uint64_t least_size = uint64_t{1} << 18;
  const Stamp& stamp = file.stamp;
  if (!file.trusted() || stamp.size < least_size || stamp.changed_ns % second_ns == 0) return std::nullopt;
  Writer key;
  key.text("digest of").text(file.path).number(stamp.device).number(stamp.inode).number(stamp.size);
  return Digest::of(key.number(static_cast<uint64_t>(stamp.modified_ns))
                        .number(static_cast<uint64_t>(stamp.changed_ns))
                        .bytes());
}

}  // namespace

Digest digest_of(const std::vector<FolderEntry>& entries) {
  Writer names;
  names.number(entries.size());
  for (const FolderEntry& entry : entries) names.text(entry.name).choice(entry.type);
  return Digest::of(names.bytes());
}

std::optional<Digest> FileState::known_digest() const {
  const std::lock_guard lock(mutex_);
  return digest_;
}

// Under the lock.
const FileState* Snapshot::known(std::string_view path) {
  if (const auto found = by_path_.find(path); found != by_path_.end()) return found->second;
  const std::optional<Unchanged> earlier = unchanged_ ? unchanged_(path) : std::nullopt;
  if (!earlier || earlier->made != nullptr) return nullptr;
  const FileState& made = file_states_.emplace_back(std::string(path), earlier->stamp, true, earlier->digest);
  by_path_.emplace(made.path, &made);
  return earlier->made = &made;
}

const FileState& Snapshot::look(std::string_view path) {
  {
    const std::lock_guard lock(mutex_);
    if (const FileState* found = known(path)) return *found;
  }
  std::string name(path);
  const auto [stamp, trusted] = settled_stamp(name);
  const std::lock_guard lock(mutex_);
  const FileState& made = file_states_.emplace_back(std::move(name), stamp, trusted, std::nullopt);
  return *by_path_.emplace(made.path, &made).first->second;
}

const FileState& Snapshot::adopt(std::string path, const Stamp& stamp, std::optional<Digest> digest) {
  const std::lock_guard lock(mutex_);
  known(path);
  const FileState& made = file_states_.emplace_back(std::move(path), stamp, true, digest);
  const auto [place, added] = by_path_.emplace(made.path, &made);
  if (added) return made;
  if (!digest && place->second->stamp == stamp) return *place->second;
  std::exchange(place->second, &made)->outdated_ = true;
  return made;
}

Digest Snapshot::digest(const FileState& file) {
  const std::lock_guard lock(file.mutex_);
  if (file.digest_) return *file.digest_;
  const Fd fd = try_open(file.path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW);
  if (!fd && errno != EACCES && holds(file)) throw_system_error("read", file.path);
  Digest digest;
  if (fd) {
    if (is_open_for_writing(fd.get())) file.trusted_ = false;
    const std::optional<Digest> key = memory_.find ? memory_key(file) : std::nullopt;
    const std::optional<Digest> known = key ? memory_.find(*key) : std::nullopt;
    if (stamp_of_fd(fd.get()) == file.stamp) digest = known ? *known : Digest::of_file(fd.get(), file.path);
    if (stamp_of_fd(fd.get()) != file.stamp) outdate(file);
    if (key && !known && file.trusted()) memory_.keep(*key, digest);
  }
  file.digest_ = digest;
  return digest;
}

const std::vector<FolderEntry>& Snapshot::entries(const FileState& folder) {
  const std::lock_guard lock(folder.mutex_);
  if (folder.entries_) return *folder.entries_;
  folder.entries_ = entries_in(folder.path);
  folder.digest_ = digest_of(*folder.entries_);
  return *folder.entries_;
}

bool Snapshot::holds(const FileState& file_state) {
  if (!file_state.outdated() && stamp_of(file_state.path.c_str()) != file_state.stamp) outdate(file_state);
  return !file_state.outdated();
}

void Snapshot::outdate(const FileState& file_state) {
  const std::lock_guard lock(mutex_);
  if (file_state.outdated_.exchange(true)) return;
  by_path_.erase(file_state.path);
  ++generation_;
}

}  // namespace base
