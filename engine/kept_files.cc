#include "engine/kept_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <deque>

#include "base/diagnostic.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stamp.h"

namespace engine {
namespace {

using base::FileType;

class Copier {
 public:
  // The upper folders come first, since a limit should rather cut off what lies deep.
  bool copy(const std::string& from, const std::string& to) {
    base::make_folders(to);
    for (folders_ = {{from, to}}; !folders_.empty(); folders_.pop_front()) {
      const auto& [source, copy] = folders_.front();
      if (access(source.c_str(), R_OK | X_OK) != 0) chmod(source.c_str(), 0755);
      const std::optional<std::vector<base::FolderEntry>> entries = base::list_folder(source);
      is_whole_ &= entries.has_value();
      for (const base::FolderEntry& entry : entries.value_or(std::vector<base::FolderEntry>())) {
        if (entries_left_-- == 0) return false;
        is_whole_ &= copy_entry(entry.type, base::join(source, entry.name), base::join(copy, entry.name));
      }
    }
    return is_whole_;
  }

 private:
  bool copy_entry(FileType type, const std::string& from, const std::string& to) try {
    if (type == FileType::File) return copy_file(from, to);
    if (type == FileType::Link) return symlink(base::read_link(from).value_or("").c_str(), to.c_str()) == 0;
    if (type == FileType::Folder) {
      base::make_folders(to);
      folders_.emplace_back(from, to);
    }
    return true;
  } catch (const base::Error&) {
    return false;
  }

  bool copy_file(const std::string& from, const std::string& to) {
    const base::Stamp stamp = base::stamp_of(from.c_str());
    if (stamp.size > bytes_left_) return false;
    bytes_left_ -= stamp.size;
    if (access(from.c_str(), R_OK) != 0) chmod(from.c_str(), 0644);
    const base::Fd source = base::open_file(from, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
    base::copy_data(source.get(), base::create_file(to, stamp.executable ? 0777 : 0666).get(), to);
    return true;
  }

  std::deque<std::pair<std::string, std::string>> folders_;
  uint64_t bytes_left_ = uint64_t{256} << 20;
  size_t entries_left_ = 10'000;
  bool is_whole_ = true;
};

}  // namespace

bool copy_kept_files(const std::string& from, const std::string& to) { return Copier().copy(from, to); }

}  // namespace engine
