#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <tuple>

#include "base/diagnostic.h"
#include "base/path.h"

namespace base {
namespace {

bool is_absence(int error) {
  return error == ENOENT || error == ENOTDIR || error == EACCES || error == ELOOP || error == ENAMETOOLONG;
}

std::vector<FolderEntry> entries_of(const Fd& folder, const std::string& path) {
  std::vector<FolderEntry> entries;
  alignas(dirent64) std::array<char, 32768> buffer;
  while (const ssize_t size = getdents64(folder.get(), buffer.data(), buffer.size())) {
    if (size < 0) throw_system_error("list", path);
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer[at]);
      at += entry->d_reclen;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      const bool typed = entry->d_type != DT_UNKNOWN;
      entries.push_back(
          {std::string(name), typed ? type_of_mode(DTTOIF(entry->d_type)) : type_of(join(path, name))});
    }
  }
  return entries;
}

// Works relative to descriptors, since a tree may be deeper than a path can name. Boost's `remove_all` cannot
// serve, since it does not make a read-only folder writable.
void empty_folder_at(int parent_fd, const std::string& name, const std::string& path) {
  const auto open_folder = [&] {
    return Fd(openat(parent_fd, name.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  };
  Fd folder = open_folder();
  if (!folder && errno == EACCES && fchmodat(parent_fd, name.c_str(), 0755, 0) == 0) folder = open_folder();
  if (!folder && errno == ENOENT) return;
  if (!folder) throw_system_error("empty", path);
  struct stat status{};
  if (fstat(folder.get(), &status) == 0 && (status.st_mode & 0700) != 0700) fchmod(folder.get(), 0755);
  for (const FolderEntry& entry : entries_of(folder, path)) {
    const bool is_folder = entry.type == FileType::Folder;
    if (is_folder) empty_folder_at(folder.get(), entry.name, join(path, entry.name));
    if (unlinkat(folder.get(), entry.name.c_str(), is_folder ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT) {
      throw_system_error("remove", join(path, entry.name));
    }
  }
}

}  // namespace

Fd::~Fd() {
  if (fd_ < 0) return;
  const int error = errno;
  close(fd_);
  errno = error;
}

FileType type_of_mode(unsigned mode) {
  if (S_ISREG(mode)) return FileType::File;
  if (S_ISDIR(mode)) return FileType::Folder;
  return S_ISLNK(mode) ? FileType::Link : FileType::Other;
}

FileType type_of(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? type_of_mode(status.st_mode) : FileType::Absent;
}

Fd try_open(const std::string& path, int flags, unsigned mode) {
  return Fd(open(path.c_str(), flags | O_CLOEXEC, mode));
}

Fd open_file(const std::string& path, int flags, unsigned mode) {
  Fd fd = try_open(path, flags, mode);
  if (!fd) throw_system_error("open", path);
  return fd;
}

void read_chunks(int fd, std::string_view path, const std::function<void(std::string_view)>& consume) {
  std::array<char, 65536> buffer;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(fd, buffer.data(), buffer.size()))) {
    if (size < 0) throw_system_error("read", path);
    consume({buffer.data(), static_cast<size_t>(size)});
  }
}

std::optional<std::string> read_file(const std::string& path) {
  const Fd fd = try_open(path, O_RDONLY | O_NONBLOCK);
  if (!fd && is_absence(errno)) return std::nullopt;
  struct stat status{};
  if (!fd || fstat(fd.get(), &status) != 0) throw_system_error("open", path);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  std::string data;
  data.reserve(status.st_size);
  read_chunks(fd.get(), path, [&](std::string_view chunk) { data += chunk; });
  return data;
}

std::optional<std::string> read_link(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  const ssize_t size = readlink(path.c_str(), buffer.data(), buffer.size());
  if (size < 0) return std::nullopt;
  return std::string(buffer.data(), size);
}

std::optional<std::string> real_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer;
  if (realpath(path.c_str(), buffer.data()) == nullptr) return std::nullopt;
  return buffer.data();
}

std::optional<std::vector<FolderEntry>> list_folder(const std::string& path) {
  const Fd folder = try_open(path, O_RDONLY | O_DIRECTORY);
  if (!folder && is_absence(errno)) return std::nullopt;
  if (!folder) throw_system_error("list", path);
  std::vector<FolderEntry> entries = entries_of(folder, path);
  std::ranges::sort(entries, {}, &FolderEntry::name);
  return entries;
}

void write_all(int fd, std::string_view data, std::string_view path) {
  while (!data.empty()) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(fd, data.data(), data.size()));
    if (size < 0) throw_system_error("write", path);
    data.remove_prefix(size);
  }
}

Fd create_file(const std::string& path, unsigned mode) {
  constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC;
  if (Fd fd = try_open(path, flags, mode)) return fd;
  make_folders(std::string(parent(path)));
  Fd fd = try_open(path, flags, mode);
  if (!fd) throw_system_error("write", path);
  return fd;
}

void write_file(const std::string& path, std::string_view data, unsigned mode) {
  const Fd file = create_file(path, mode);
  try {
    write_all(file.get(), data, path);
  } catch (const Error&) {
    // Whoever writes a file only when it is missing would take the stump for the whole.
    if (type_of(path) == FileType::File) unlink(path.c_str());
    throw;
  }
}

void replace_file(const std::string& path, std::string_view data) {
  constexpr int most_links = 40;
  // The last link may lead to a file that is yet to be made.
  std::string real = path;
  for (int links = 0; const std::optional<std::string> target = read_link(real); ++links) {
    errno = ELOOP;
    if (links == most_links) throw_system_error("write", path);
    real = target->starts_with('/') ? *target : join(parent(real), *target);
  }
  PendingFile file(std::string(parent(real)), 0666);
  struct stat status{};
  if (stat(real.c_str(), &status) == 0) {
    // Only root can give a file away, and others can keep its group.
    if (fchown(file.fd(), status.st_uid, status.st_gid) != 0)
      std::ignore = fchown(file.fd(), -1, status.st_gid);
    fchmod(file.fd(), status.st_mode & 0777);
  }
  write_all(file.fd(), data, path);
  if (fsync(file.fd()) != 0) throw_system_error("write", path);
  file.commit(real);
}

void copy_data(int from, int to, std::string_view to_path) {
  if (ioctl(to, FICLONE, from) == 0) return;
  lseek(from, 0, SEEK_SET);
  read_chunks(from, to_path, [&](std::string_view chunk) { write_all(to, chunk, to_path); });
}

void make_folders(const std::string& path, unsigned mode) {
  if (path.empty() || mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return;
  if (errno == ENOENT) {
    make_folders(std::string(parent(path)), mode);
    if (mkdir(path.c_str(), mode) == 0 || errno == EEXIST) return;
  }
  throw_system_error("create", path);
}

void move_file(const std::string& from, const std::string& to) {
  if (rename(from.c_str(), to.c_str()) == 0) return;
  make_folders(std::string(parent(to)));
  if (rename(from.c_str(), to.c_str()) != 0) throw_system_error("write", to);
}

void empty_folder(const std::string& path) { empty_folder_at(AT_FDCWD, path, path); }

void remove_tree(const std::string& path) {
  const FileType type = type_of(path);
  if (type == FileType::Absent) return;
  if (type == FileType::Folder) empty_folder(path);
  if (std::remove(path.c_str()) != 0 && errno != ENOENT) throw_system_error("remove", path);
}

MappedFile::MappedFile(const std::string& path) {
  const Fd file = try_open(path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return;
  void* start = mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) return;
  start_ = start;
  size_ = status.st_size;
}

MappedFile::~MappedFile() {
  if (start_ != nullptr) munmap(start_, size_);
}

std::string unique_name() {
  // Process ids repeat between containers that share a cache.
  static const std::string process = [] {
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0) throw_system_error("read", "random bytes");
    return std::to_string(random) + "-";
  }();
  static std::atomic<uint64_t> next = 0;
  return process + std::to_string(next++);
}

PendingFile::PendingFile(const std::string& staging, unsigned mode)
    : temporary_(join(staging, unique_name())), fd_(create_file(temporary_, mode)) {}

PendingFile::~PendingFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void PendingFile::commit(const std::string& path) {
  move_file(temporary_, path);
  temporary_.clear();
}

}  // namespace base
