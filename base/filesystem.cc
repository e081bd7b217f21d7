#include "base/filesystem.h"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <cerrno>

#include "base/diagnostic.h"
#include "base/path.h"

namespace base {
namespace {

namespace fs = boost::filesystem;
using boost::system::error_code;

void check(const error_code& error, std::string_view verb, const std::string& path) {
  if (!error) return;
  errno = error.value();
  throw_system_error(verb, path);
}

}  // namespace

std::string normal_path(std::string_view path) {
  std::string normal = fs::path(path).lexically_normal().remove_trailing_separator().string();
  // Boost keeps a `..` that would lead above the root.
  while (below("/..", normal)) normal.erase(0, 3);
  return normal.empty() && path.starts_with('/') ? "/" : normal;
}

std::string relative_to(std::string_view from, std::string_view path) {
  if (from.starts_with('/') != path.starts_with('/')) return {};
  // Boost finds a way only between paths that start with the same name.
  return fs::path(join("root", path)).lexically_relative(join("root", from)).string();
}

std::string absolute_path(const std::string& path) {
  // Boost would ask for the working folder all the same, and fail if that is gone.
  if (path.starts_with('/')) return path;
  error_code error;
  const fs::path absolute = fs::absolute(path, error);
  check(error, "find", path);
  return absolute.string();
}

std::optional<std::string> weakly_canonical(const std::string& path) {
  error_code error;
  const fs::path real = fs::weakly_canonical(path, ".", error);
  return error ? std::nullopt : std::optional(normal_path(real.string()));
}

uint64_t file_size(const std::string& path) {
  error_code error;
  const uint64_t size = fs::file_size(path, error);
  check(error, "read", path);
  return size;
}

std::vector<std::string> names_in(const std::string& folder) {
  std::vector<std::string> names;
  error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    names.push_back(entry->path().filename().string());
  return names;
}

void walk_folder(const std::string& folder, const std::function<void(const std::string&, FileType)>& visit) {
  error_code error;
  std::string path = folder;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    path = entry->path().string();
    const FileType type = type_of(path);
    // Otherwise Boost asks the disk again, and fails at a file that has gone or a link that leads nowhere.
    if (type != FileType::Folder) entry.disable_recursion_pending();
    if (type != FileType::Absent) visit(std::string(below(folder, path).value()), type);
  }
  check(error, "list", path);
}

}  // namespace base
