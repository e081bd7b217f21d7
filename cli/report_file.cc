#include "cli/report_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "base/filesystem.h"
#include "base/stamp.h"
#include "cli/commands.h"
#include "cli/standard_output.h"

namespace cli {
namespace {

// The end of a message from base::throw_system_error.
std::string reason_of(const base::Error& error) {
  const std::string& message = error.diagnostic().message;
  return message.substr(message.rfind(": ") + 2);
}

void replace_or_overwrite(const std::string& path, std::string_view text) try {
  base::replace_file(path, text);
} catch (const base::Error& error) {
  // The file alone may be writable, as one that is mounted into a container is.
  constexpr int refusals[] = {EACCES, EPERM, EROFS, EBUSY};
  const auto is_reason = [&](int number) {
    return reason_of(error) == std::generic_category().message(number);
  };
  if (std::ranges::none_of(refusals, is_reason)) throw;
  base::write_file(path, text);
}

}  // namespace

ReportFile::ReportFile(const Options& options, std::string_view option, const std::string& path,
                       std::string_view sign)
    : option_(option), path_(path_given(options, path)), is_watched_(options.watches) {
  constexpr size_t start = 256;
  const base::Stamp stamp = base::stamp_at(AT_FDCWD, path_.c_str(), true);
  if (stamp.type == base::FileType::Absent) return;
  if (stamp.type == base::FileType::Folder) refuse("it is a folder");
  for (const int fd : {STDERR_FILENO, STDOUT_FILENO}) {
    const base::Stamp open = base::stamp_of_fd(fd);
    if (open.device == stamp.device && open.inode == stamp.inode) standard_stream_ = fd;
  }
  is_stream_ = stamp.type == base::FileType::Other || standard_stream_;
  if (is_stream_ || stamp.size == 0 || base::contains(base::MappedFile(path_).bytes().substr(0, start), sign))
    return;
  throw base::Error("CLI0001", fmt::format("{} would overwrite '{}', which is no such report", option, path),
                    fmt::format("write the report's own name after {}, or remove that file", option));
}

bool ReportFile::is_same_file(const ReportFile& other) const {
  if (path_ == other.path_) return true;
  if (is_stream_) return false;
  // If it cannot be reached, the first write says why.
  const std::optional<std::string> real = base::weakly_canonical(path_);
  return real && real == base::weakly_canonical(other.path_);
}

void ReportFile::refuse(const std::string& reason) const {
  throw base::Error("ENV0003", fmt::format("cannot write '{}': {}", path_, reason),
                    fmt::format("after {}, name a file that you may write, on a disk with room", option_));
}

void ReportFile::write(std::string_view text) try {
  if (standard_stream_ == STDOUT_FILENO) return write_standard_output(text);
  if (standard_stream_) return base::write_all(*standard_stream_, text, path_);
  if (is_stream_) {
    if (!stream_) stream_ = base::open_file(path_, O_WRONLY | O_APPEND);
    return base::write_all(stream_.get(), text, path_);
  }
  // A rename changes the folder, which would wake `watch` again.
  if (is_watched_) return base::write_file(path_, text);
  replace_or_overwrite(path_, text);
} catch (const base::Error& error) {
  refuse(reason_of(error));
}

}  // namespace cli
