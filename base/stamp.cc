#include "base/stamp.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <ctime>
#include <string_view>

namespace base {
namespace {

int64_t nanoseconds(const timespec& time) {
  // Times that are centuries away wrap, and still differ from their neighbours.
  return static_cast<int64_t>(static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + time.tv_nsec);
}

Stamp stamp_with(int fd, const char* path, int flags) {
  struct stat status{};
  if (fstatat(fd, path, &status, flags) != 0) return {};
  Stamp stamp{.type = type_of_mode(status.st_mode), .device = status.st_dev, .inode = status.st_ino};
  if (stamp.type == FileType::Folder && !std::string_view(path).ends_with('/')) return stamp;
  stamp.executable = stamp.type == FileType::File && (status.st_mode & S_IXUSR) != 0;
  stamp.size = status.st_size;
  stamp.modified_ns = nanoseconds(status.st_mtim);
  stamp.changed_ns = nanoseconds(status.st_ctim);
  return stamp;
}

}  // namespace

Stamp stamp_of(const char* path) { return stamp_at(AT_FDCWD, path, false); }

Stamp stamp_at(int folder_fd, const char* path, bool follow_link) {
  return stamp_with(folder_fd, path, follow_link ? 0 : AT_SYMLINK_NOFOLLOW);
}

Stamp stamp_of_fd(int fd) { return stamp_with(fd, "", AT_EMPTY_PATH); }

int64_t file_clock_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return nanoseconds(now);
}

}  // namespace base
