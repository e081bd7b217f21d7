// tenon-pack tar|zip FOLDER TOP TIME: writes the folder to standard output, as the folder TOP of an archive.
// The entries are sorted, belong to root, and have that time and the mode 644 or 755.
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

#include <clocale>
#include <map>
#include <memory>

#include "base/filesystem.h"
#include "base/helper_main.h"
#include "base/path.h"
#include "base/stamp.h"

namespace {

class Packer {
 public:
  Packer(bool is_zip, int64_t time) : time_(time) {
    if (is_zip) {
      // Only then does it mark the names as UTF-8.
      std::setlocale(LC_CTYPE, "C.UTF-8");
      check(archive_write_set_format_zip(writer_.get()));
    } else {
      check(archive_write_set_format_gnutar(writer_.get()));
      check(archive_write_add_filter_gzip(writer_.get()));
      check(archive_write_set_filter_option(writer_.get(), "gzip", "timestamp", nullptr));
    }
    check(archive_write_set_bytes_in_last_block(writer_.get(), 1));
    check(archive_write_open_fd(writer_.get(), STDOUT_FILENO));
  }

  void add(const std::string& path, const std::string& name, base::FileType type) {
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    const base::Stamp stamp = base::stamp_of(path.c_str());
    const bool is_file = type == base::FileType::File;
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mtime(entry.get(), time_, 0);
    archive_entry_set_filetype(entry.get(), is_file                        ? AE_IFREG
                                            : type == base::FileType::Link ? AE_IFLNK
                                                                           : AE_IFDIR);
    archive_entry_set_perm(entry.get(), is_file && !stamp.executable ? 0644 : 0755);
    archive_entry_set_size(entry.get(), is_file ? static_cast<int64_t>(stamp.size) : 0);
    if (type == base::FileType::Link)
      archive_entry_set_symlink(entry.get(), base::read_link(path).value_or("").c_str());
    check(archive_write_header(writer_.get(), entry.get()));
    if (!is_file) return;
    base::read_chunks(base::open_file(path, O_RDONLY).get(), path, [&](std::string_view chunk) {
      if (archive_write_data(writer_.get(), chunk.data(), chunk.size()) != std::ssize(chunk))
        check(ARCHIVE_FATAL);
    });
  }

  void finish() { check(archive_write_close(writer_.get())); }

 private:
  void check(int status) const {
    if (status == ARCHIVE_OK) return;
    const char* reason = archive_error_string(writer_.get());
    throw base::Error("ENV0003", reason != nullptr ? reason : "libarchive failed",
                      "check that the disk has room, and that the names are UTF-8");
  }

  std::unique_ptr<archive, int (*)(archive*)> writer_{archive_write_new(), archive_write_free};
  int64_t time_;
};

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const std::vector<std::string>& arguments) {
    const std::string& folder = arguments.at(1);
    std::map<std::string, base::FileType> entries{{"", base::FileType::Folder}};
    base::walk_folder(folder,
                      [&](const std::string& inner, base::FileType type) { entries.emplace(inner, type); });
    Packer packer(arguments.at(0) == "zip", std::stoll(arguments.at(3)));
    for (const auto& [inner, type] : entries)
      packer.add(base::join(folder, inner), base::join(arguments[2], inner), type);
    packer.finish();
  });
}
