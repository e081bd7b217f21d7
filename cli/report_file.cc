#include "cli/report_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/stamp.h"
#include "cli/commands.h"

namespace cli {

ReportFile::ReportFile(const Options& options, std::string_view option, const std::string& path,
                       std::string_view sign)
    : path_(path_given(options, path)), is_watched_(options.watches) {
  constexpr size_t start = 256;
  const base::Stamp stamp = base::stamp_at(AT_FDCWD, path_.c_str(), true);
  const auto is_open_as = [&](int fd) {
    const base::Stamp open = base::stamp_of_fd(fd);
    return open.device == stamp.device && open.inode == stamp.inode;
  };
  is_stream_ = stamp.type == base::FileType::Other || is_open_as(STDOUT_FILENO) || is_open_as(STDERR_FILENO);
  if (stamp.type == base::FileType::Folder) base::open_file(path_, O_WRONLY);  // to say why not
  if (is_stream_ || stamp.size == 0 || base::contains(base::MappedFile(path_).bytes().substr(0, start), sign))
    return;
  throw base::Error("CLI0001", fmt::format("{} would overwrite '{}', which is no such report", option, path),
                    fmt::format("write the report's own name after {}, or remove that file", option));
}

void ReportFile::write(std::string_view text) const {
  if (is_stream_) return base::write_all(base::open_file(path_, O_WRONLY | O_APPEND).get(), text, path_);
  // A rename changes the folder, which would wake `watch` again.
  if (is_watched_) return base::write_file(path_, text);
  try {
    base::replace_file(path_, text);
  } catch (const base::Error&) {
    // The file alone may be writable, as one that is mounted into a container is.
    base::write_file(path_, text);
  }
}

}  // namespace cli
