// Files and folders. Every descriptor has an owner and closes on exec; every failure is an Error.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace base {

class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  Fd(const Fd&) = delete;
  Fd& operator=(const Fd&) = delete;
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

enum class FileType : uint8_t { Absent, File, Folder, Link, Other };

struct FolderEntry {
  std::string name;
  FileType type = FileType::Absent;
  bool operator==(const FolderEntry&) const = default;
};

FileType type_of_mode(unsigned mode);
// Does not follow a final link.
FileType type_of(const std::string& path);

// Empty when the file cannot be opened; `errno` says why.
Fd try_open(const std::string& path, int flags, unsigned mode = 0);
Fd open_file(const std::string& path, int flags, unsigned mode = 0);

void read_chunks(int fd, std::string_view path, const std::function<void(std::string_view)>& consume);
std::optional<std::string> read_file(const std::string& path);
std::optional<std::string> read_link(const std::string& path);
std::optional<std::string> real_path(const std::string& path);
// Sorted by name. Nullopt when there is no such folder, or it may not be read.
std::optional<std::vector<FolderEntry>> list_folder(const std::string& path);
// Empty if it cannot be listed.
inline std::vector<FolderEntry> entries_in(const std::string& path) {
  return list_folder(path).value_or(std::vector<FolderEntry>());
}

void write_all(int fd, std::string_view data, std::string_view path);
// Makes the folders above the file too.
Fd create_file(const std::string& path, unsigned mode);
void write_file(const std::string& path, std::string_view data, unsigned mode = 0666);
// For a file of the user's: it is never seen half written, and keeps its mode and any link to it.
void replace_file(const std::string& path, std::string_view data);
// Shares the blocks where the file system can.
void copy_data(int from, int to, std::string_view to_path);

void make_folders(const std::string& path, unsigned mode = 0777);
// Makes the folders above `to` too.
void move_file(const std::string& from, const std::string& to);
// Neither follows a link, and both get through read-only folders. What is absent is no error.
void remove_tree(const std::string& path);
void empty_folder(const std::string& path);

// A file's bytes without reading them all. Empty if it cannot be opened.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  size_t size_ = 0;
};

// A name that no other thread or process uses.
std::string unique_name();

// A file that appears under its name whole, at `commit`, or never.
class PendingFile {
 public:
  // `staging` is a folder on the file system of the final name.
  PendingFile(const std::string& staging, unsigned mode);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  int fd() const { return fd_.get(); }
  void commit(const std::string& path);

 private:
  std::string temporary_;
  Fd fd_;
};

}  // namespace base
