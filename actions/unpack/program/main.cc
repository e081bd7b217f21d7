// tenon-unpack ARCHIVE TREE: unpacks files, folders and links, and refuses an archive with anything that
// would land or lead outside the tree.
#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <clocale>
#include <map>
#include <memory>
#include <optional>

#include "actions/unpack/program/raw_zip.h"
#include "base/file.h"
#include "base/helper_main.h"
#include "base/path.h"
#include "base/text.h"
#include "cache/tree.h"

namespace {

using base::FileType;

// LLVM's source archive has 150,000 entries and 2 GiB.
constexpr size_t most_entries = 2'000'000;
constexpr int64_t most_bytes = int64_t{32} << 30;
constexpr size_t longest_name = 2048;

[[noreturn]] void refuse(const std::string& message,
                         const std::string& help = "use an archive that holds only sources") {
  throw base::Error("PKG0013", message, help);
}

using Reader = std::unique_ptr<archive, int (*)(archive*)>;

constexpr size_t block_size = 1 << 18;

Reader new_reader() {
  Reader reader(archive_read_new(), archive_read_free);
  for (const auto enable : {archive_read_support_format_tar, archive_read_support_format_zip_seekable,
                            archive_read_support_filter_gzip, archive_read_support_filter_xz,
                            archive_read_support_filter_bzip2, archive_read_support_filter_zstd}) {
    enable(reader.get());
  }
  return reader;
}

bool is_zip(const std::string& path) {
  const Reader reader = new_reader();
  if (archive_read_open_filename(reader.get(), path.c_str(), block_size) != ARCHIVE_OK ||
      archive_filter_code(reader.get(), 0) != ARCHIVE_FILTER_NONE)
    return false;
  archive_entry* entry = nullptr;
  archive_read_next_header(reader.get(), &entry);
  return (archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

class Unpacker {
 public:
  Unpacker(const std::string& path, std::string folder) : folder_(std::move(folder)) {
    if (is_zip(path)) {
      // A zip may give a name in an extra field, which libarchive can only convert.
      std::setlocale(LC_CTYPE, "C.UTF-8");
      check(zip_.emplace(path).open_in(reader_.get()));
    } else {
      // In the C locale libarchive cannot convert a tar's names, and so gives their bytes, as GNU tar does.
      check(archive_read_open_filename(reader_.get(), path.c_str(), block_size));
    }
    base::make_folders(folder_);
  }

  void unpack_to(const std::string& tree) {
    archive_entry* entry = nullptr;
    size_t count = 0;
    for (int status = 0; (status = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      if (!kept_raw_name(status)) check(status);
      if (++count > most_entries)
        refuse("the archive has more than " + std::to_string(most_entries) + " entries");
      add(entry);
    }
    if (entries_.empty()) refuse("the archive is empty", "get it again");
    const std::string top = single_top_folder();
    check_links(top);
    base::move_file(base::join(folder_, top), tree);
  }

 private:
  bool kept_raw_name(int status) const {
    const char* reason = archive_error_string(reader_.get());
    return !zip_ && status == ARCHIVE_WARN && reason != nullptr && base::contains(reason, "be converted");
  }

  // Any other warning means a wrong checksum or a damaged header.
  void check(int status) {
    if (status == ARCHIVE_OK) return;
    const char* reason = archive_error_string(reader_.get());
    refuse(
        std::string("the archive cannot be read: ") + (reason != nullptr ? reason : "it is damaged"),
        "Tenon unpacks tar (plain, gzip, xz, bzip2, zstd) and zip; get the file again if it is one of those");
  }

  std::string inside(const char* name, const std::string& what) {
    if (name == nullptr) refuse("the archive has a name that is not UTF-8");
    const std::string text = name;
    if (text.size() > longest_name)
      refuse(what + " has a name of more than " + std::to_string(longest_name) + " bytes");
    const std::optional<base::RelativePath> path = base::RelativePath::parse(text);
    if (!path || base::contains("/" + text + "/", "/../") || (zip_ && base::contains(text, "\\"))) {
      refuse(what + " would land outside the tree");
    }
    return path->str();
  }

  void make_folder(const std::string& path, const std::string& what) {
    if (path.empty()) return;
    const auto [place, added] =
        entries_.try_emplace(path, cache::TreeEntry{.path = path, .type = FileType::Folder});
    if (place->second.type != FileType::Folder)
      refuse(what + " lies behind '" + path + "', which is no folder");
    if (!added) return;
    make_folder(std::string(base::parent(path)), what);
    base::make_folders(base::join(folder_, path));
  }

  void add(archive_entry* entry) {
    const char* name = archive_entry_pathname(entry);
    const std::string what =
        "the entry '" + std::string(name != nullptr ? name : "").substr(0, longest_name) + "'";
    if (name != nullptr && std::string_view(name) == "/") return;  // the top folder, as Dropbox writes it
    const std::string path = inside(name, what);
    const char* original = archive_entry_hardlink(entry);
    const FileType type =
        original != nullptr ? FileType::File : base::type_of_mode(archive_entry_filetype(entry));
    if (type == FileType::Other) refuse(what + " is no file, folder or link");
    if (type == FileType::Folder) return make_folder(path, what);

    make_folder(std::string(base::parent(path)), what);
    const std::string disk = base::join(folder_, path);
    const auto [place, added] = entries_.try_emplace(path);
    if (path.empty() || place->second.type == FileType::Folder) refuse(what + " has the name of a folder");
    if (original != nullptr && !added &&
        base::RelativePath::parse(original).value_or(base::RelativePath()).str() == path)
      return;
    if (!added) unlink(disk.c_str());  // as with tar, the later one counts
    place->second = {.path = path, .type = type};
    if (original != nullptr) {
      const auto found = entries_.find(inside(original, what + ", a link to '" + original + "',"));
      if (found == entries_.end() || found->second.type == FileType::Folder || found == place)
        refuse(what + " is a link to no earlier file");
      // A second name for a symbolic link is one too, and must stay inside from where it lies.
      place->second.type = found->second.type;
      place->second.target = found->second.target;
      if (link(base::join(folder_, found->first).c_str(), disk.c_str()) != 0)
        base::throw_system_error("write", path);
    } else if (type == FileType::Link) {
      const char* target = archive_entry_symlink(entry);
      if (target == nullptr || *target == '\0') refuse(what + " is a link to nothing");
      place->second.target = target;
      if (symlink(target, disk.c_str()) != 0) base::throw_system_error("write", path);
    } else {
      write_data(entry, disk);
    }
  }

  void write_data(archive_entry* entry, const std::string& path) {
    const auto require_room = [&](int64_t size) {
      if (size > most_bytes - bytes_)
        refuse("the archive unpacks to more than " + std::to_string(most_bytes >> 30) + " GiB");
    };
    const int64_t declared = archive_entry_size(entry);
    require_room(declared);
    const base::Fd file = base::create_file(path, (archive_entry_perm(entry) & 0111) != 0 ? 0555 : 0444);
    const void* data = nullptr;
    size_t size = 0;
    int64_t offset = 0;
    int64_t end = 0;
    for (int status = 0;
         (status = archive_read_data_block(reader_.get(), &data, &size, &offset)) != ARCHIVE_EOF;) {
      check(status);
      require_room(offset + static_cast<int64_t>(size));
      if (offset != end) lseek(file.get(), offset, SEEK_SET);
      base::write_all(file.get(), {static_cast<const char*>(data), size}, path);
      end = offset + static_cast<int64_t>(size);
    }
    if (declared > end && ftruncate(file.get(), declared) != 0) base::throw_system_error("write", path);
    bytes_ += std::max(declared, end);
  }

  std::string single_top_folder() const {
    std::string top;
    for (const auto& [path, entry] : entries_) {
      // macOS adds these beside the folder that it packs.
      if (base::contains(path, "/") || path == "__MACOSX" || path.starts_with("._")) continue;
      if (!top.empty() || entry.type != FileType::Folder) return {};
      top = path;
    }
    return top;
  }

  void check_links(const std::string& top) const {
    std::vector<cache::TreeEntry> links;
    for (const auto& [path, entry] : entries_) {
      const std::optional<std::string_view> inner = base::below(top, path);
      if (inner && entry.type == FileType::Link)
        links.push_back({.path = std::string(*inner), .type = entry.type, .target = entry.target});
    }
    const cache::Tree tree(std::move(links));
    if (const cache::TreeEntry* link = tree.escaping_link()) {
      refuse("the entry '" + base::join(top, link->path) + "' is a link to '" + link->target +
             "', outside the tree");
    }
  }

  std::optional<actions::RawZip> zip_;
  Reader reader_ = new_reader();
  std::string folder_;
  std::map<std::string, cache::TreeEntry> entries_;
  int64_t bytes_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  return base::helper_main(argc, argv, [](const std::vector<std::string>& arguments) {
    Unpacker(arguments.at(0), arguments.at(1) + ".whole").unpack_to(arguments[1]);
  });
}
