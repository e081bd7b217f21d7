#include "cache/store.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/bytes.h"
#include "base/diagnostic.h"
#include "base/path.h"
#include "base/stamp.h"
#include "cache/mark.h"

namespace cache {
namespace {

using base::Digest;

// Any blob may be a program, and is run through a hard link to it.
constexpr unsigned blob_mode = 0555;

std::string entry_path(const std::string& folder, std::string_view kind, const Digest& digest) {
  const std::string hex = digest.hex();
  std::string path = base::join(folder, kind);
  return path.append("/").append(hex, 0, 2).append("/").append(hex);
}

// Best effort: the entry may belong to another user.
void mark_used(const std::string& path) { utimensat(AT_FDCWD, path.c_str(), nullptr, 0); }

uint64_t on_disk(uint64_t size) { return (size + 4095) / 4096 * 4096; }

}  // namespace

Store::Store(Settings settings) : settings_(std::move(settings)) {
  require_own(settings_.folder);
  try {
    // What is compiled from a private project is private too, unless the user chose a place to share.
    base::make_folders(settings_.folder, settings_.is_default_folder ? 0700 : 0777);
    settings_.folder = base::real_path(settings_.folder).value_or(settings_.folder);
    mark_as_own(settings_.folder);
    take_lease();
  } catch (const base::Error&) {
    unwritable_ = std::current_exception();  // a build that only reads the store can still go on
  }
}

Store::~Store() {
  try {
    if (lease_) base::remove_tree(scratch_);
  } catch (const base::Error&) {  // NOLINT(bugprone-empty-catch): the next eviction removes it
  }
}

void Store::take_lease() {
  // Eviction may take the folder for a dead process's between its creation and the lock.
  while (!lease_) {
    scratch_ = base::join(settings_.folder, "tmp/" + base::unique_name());
    base::make_folders(scratch_);
    base::Fd folder = base::try_open(scratch_, O_RDONLY | O_DIRECTORY);
    if (!folder && errno == ENOENT) continue;
    if (!folder || flock(folder.get(), LOCK_SH) != 0) base::throw_system_error("lock", scratch_);
    const base::Fd began(openat(folder.get(), "began", O_WRONLY | O_CREAT | O_CLOEXEC, 0444));
    if (!began && errno != ENOENT) base::throw_system_error("write", scratch_);
    if (began) lease_ = std::move(folder);
  }
}

const std::string& Store::scratch() const {
  if (unwritable_) std::rethrow_exception(unwritable_);
  return scratch_;
}

std::string blob_path_in(const std::string& folder, const Digest& digest) {
  return entry_path(folder, "blobs", digest);
}

std::string Store::blob_path(const Digest& digest) const { return blob_path_in(settings_.folder, digest); }

std::string Store::tree_path(const Digest& digest) const {
  return base::join(settings_.folder, "trees/" + digest.hex());
}

bool Store::is_checked(const Digest& digest) {
  const std::lock_guard lock(mutex_);
  return checked_.contains(digest);
}

void Store::mark_checked(const Digest& digest) {
  const std::lock_guard lock(mutex_);
  checked_.insert(digest);
}

void Store::write_entry(const std::string& path, std::string_view bytes) {
  base::PendingFile file(scratch(), blob_mode);
  base::write_all(file.fd(), bytes, path);
  file.commit(path);
  added_ += on_disk(bytes.size());
}

Digest Store::put_blob(std::string_view bytes) {
  const Digest digest = Digest::of(bytes);
  if (!has_blob(digest)) write_entry(blob_path(digest), bytes);
  mark_checked(digest);
  return digest;
}

Digest Store::take_blob(const std::string& path) {
  if (chmod(path.c_str(), blob_mode) != 0) base::throw_system_error("write", path);
  const base::Fd fd = base::open_file(path, O_RDONLY | O_NOFOLLOW);
  const Digest digest = Digest::of_file(fd.get(), path);
  if (has_blob(digest)) return digest;
  futimens(fd.get(), nullptr);
  base::move_file(path, blob_path(digest));
  added_ += on_disk(base::stamp_of_fd(fd.get()).size);
  mark_checked(digest);
  return digest;
}

bool Store::has_blob(const Digest& digest) {
  const std::string path = blob_path(digest);
  const base::Fd fd = base::try_open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!fd) return false;
  if (is_checked(digest)) return true;
  futimens(fd.get(), nullptr);
  if (Digest::of_file(fd.get(), path) != digest) {
    unlink(path.c_str());
    return false;
  }
  // A cache that was copied may have lost its modes.
  if (!base::stamp_of_fd(fd.get()).executable) fchmod(fd.get(), blob_mode);
  mark_checked(digest);
  return true;
}

std::optional<std::string> Store::read_blob(const Digest& digest) {
  const std::string path = blob_path(digest);
  std::optional<std::string> bytes = base::read_file(path);
  if (!bytes) return std::nullopt;
  if (Digest::of(*bytes) != digest) {
    unlink(path.c_str());
    return std::nullopt;
  }
  mark_used(path);
  return bytes;
}

std::shared_ptr<const Tree> Store::take_tree(const std::string& folder, Tree tree) {
  const Digest digest = put_blob(tree.encode());
  const std::string path = tree_path(digest);
  base::make_folders(std::string(base::parent(path)));
  // The lock goes along with the folder, so the checkout is pinned from the moment that it appears.
  base::Fd fresh = base::open_file(folder, O_RDONLY | O_DIRECTORY);
  flock(fresh.get(), LOCK_SH);
  while (rename(folder.c_str(), path.c_str()) != 0) {
    if (errno != EEXIST && errno != ENOTEMPTY) base::throw_system_error("write", path);
    if (!check_tree(digest)) continue;
    if (auto pinned = pin_tree(digest)) return pinned;
    put_blob(tree.encode());
  }
  fchmod(fresh.get(), 0555);
  for (const TreeEntry& entry : tree.entries()) added_ += on_disk(entry.size);
  const std::lock_guard lock(mutex_);
  Pin& pin = pins_[digest];
  pin = {std::make_shared<const Tree>(std::move(tree)), std::move(fresh)};
  return pin.tree;
}

std::shared_ptr<const Tree> Store::pin_tree(const Digest& digest) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = pins_.find(digest); found != pins_.end()) return found->second.tree;
  }
  const std::string path = tree_path(digest);
  base::Fd folder = base::try_open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (!folder || flock(folder.get(), LOCK_SH) != 0) return nullptr;
  if (base::stamp_of_fd(folder.get()) != base::stamp_of(path.c_str())) return nullptr;  // evicted meanwhile
  const std::optional<std::string> bytes = read_blob(digest);
  if (!bytes) return nullptr;
  try {
    auto tree = std::make_shared<const Tree>(Tree::decode(*bytes));
    const std::lock_guard lock(mutex_);
    return pins_.try_emplace(digest, std::move(tree), std::move(folder)).first->second.tree;
  } catch (const base::Malformed&) {
    return nullptr;
  }
}

bool Store::check_tree(const Digest& digest) {
  try {
    if (scan_tree(tree_path(digest), false).digest() == digest) return true;
  } catch (const base::Error&) {  // NOLINT(bugprone-empty-catch): what cannot be read is damaged
  }
  discard_tree(digest);
  return false;
}

void Store::discard_tree(const Digest& digest) {
  const std::string path = tree_path(digest);
  const std::string aside = base::join(scratch(), base::unique_name());
  chmod(path.c_str(), 0755);  // a folder that moves has its `..` rewritten
  if (rename(path.c_str(), aside.c_str()) != 0 && errno != ENOENT) base::throw_system_error("remove", path);
  {
    const std::lock_guard lock(mutex_);
    pins_.erase(digest);
  }
  base::remove_tree(aside);
}

std::string Store::record_path(const Digest& key) const {
  return entry_path(settings_.folder, "results", key);
}

void Store::put_record(const Digest& key, std::string bytes) {
  // The key is sealed in too, so that a record under another's name reads as damaged.
  write_entry(record_path(key), base::seal(std::move(bytes) + key.hex()));
}

std::optional<std::string> Store::read_record(const Digest& key) {
  const std::string path = record_path(key);
  std::optional<std::string> bytes = base::read_file(path);
  if (!bytes) return std::nullopt;
  const std::optional<std::string_view> body = base::unseal(*bytes);
  const std::string_view hex = base::basename(path);
  if (!body || !body->ends_with(hex)) {
    unlink(path.c_str());
    return std::nullopt;
  }
  mark_used(path);
  bytes->resize(body->size() - hex.size());
  return bytes;
}

std::optional<base::Fd> Store::claim(const Digest& key) const {
  base::Fd file = base::try_open(base::join(settings_.folder, "claims"), O_RDWR | O_CREAT, 0666);
  struct flock range{.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
  std::memcpy(&range.l_start, key.bytes.data(), sizeof range.l_start - 1);
  if (file && fcntl(file.get(), F_OFD_SETLK, &range) != 0 && errno == EAGAIN) return std::nullopt;
  return file;
}

bool Store::update_estimate() {
  const uint64_t added = added_.exchange(0);
  if (added == 0) return false;
  const base::Fd file = base::try_open(base::join(settings_.folder, "size"), O_RDWR | O_CREAT, 0666);
  if (!file || flock(file.get(), LOCK_EX) != 0) return false;
  uint64_t size = 0;
  if (pread(file.get(), &size, sizeof size, 0) != sizeof size) size = 0;
  size += added;
  return pwrite(file.get(), &size, sizeof size, 0) != sizeof size || size > settings_.limit;
}

void Store::set_estimate(uint64_t bytes) const {
  const std::string path = base::join(settings_.folder, "size");
  const base::Fd file = base::open_file(path, O_WRONLY | O_CREAT, 0666);
  base::write_all(file.get(), {reinterpret_cast<const char*>(&bytes), sizeof bytes}, path);
}

bool leads_to_checkout(const std::string& link) {
  const std::string target = base::read_link(link).value_or("");
  constexpr std::string_view trees = "/trees/";
  const size_t at = target.rfind(trees);
  return at != std::string::npos &&
         base::Digest::from_hex(target.substr(at + trees.size(), 2 * sizeof(base::Digest)));
}

}  // namespace cache
