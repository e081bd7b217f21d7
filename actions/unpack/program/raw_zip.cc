#include "actions/unpack/program/raw_zip.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <string_view>

namespace actions {
namespace {

// The offsets below are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3.
constexpr uint64_t flags_high_byte = 7;  // in a local header
constexpr char utf8_mark = 0x08;         // bit 11 of the flags
constexpr uint64_t see_zip64 = 0xffffffff;

// Shorter than `size` at the file's end.
std::string read_at(int fd, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  bytes.resize(std::max<ssize_t>(0, pread(fd, bytes.data(), size, static_cast<off_t>(offset))));
  return bytes;
}

uint64_t number_at(std::string_view bytes, size_t offset, size_t size) {
  uint64_t number = 0;
  for (size_t at = std::min(offset + size, bytes.size()); at > offset; --at)
    number = number << 8 | static_cast<unsigned char>(bytes[at - 1]);
  return number;
}

struct Directory {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t preamble = 0;  // the bytes before the zip proper, which its offsets leave out
};

Directory find_directory(int fd) {
  constexpr uint64_t longest_ending = 22 + 0xffff;
  const uint64_t size = std::max<off_t>(0, lseek(fd, 0, SEEK_END));
  const uint64_t tail_start = size - std::min(size, longest_ending);
  const std::string tail = read_at(fd, tail_start, longest_ending);
  const size_t ending = tail.rfind("PK\5\6");
  if (ending == std::string::npos) return {};
  const uint64_t end = tail_start + ending;
  if (const std::string locator = read_at(fd, end - 20, 20); locator.starts_with("PK\6\7")) {
    const std::string record = read_at(fd, number_at(locator, 8, 8), 56);
    const uint64_t start = number_at(record, 48, 8);
    if (record.starts_with("PK\6\6")) return {.start = start, .end = start + number_at(record, 40, 8)};
  }
  const uint64_t start = end - number_at(tail, ending + 12, 4);
  return {.start = start, .end = end, .preamble = start - number_at(tail, ending + 16, 4)};
}

uint64_t local_header_of(std::string_view entry, std::string_view extras) {
  if (number_at(entry, 42, 4) != see_zip64) return number_at(entry, 42, 4);
  while (extras.size() >= 4 && number_at(extras, 0, 2) != 1)
    extras.remove_prefix(std::min<size_t>(4 + number_at(extras, 2, 2), extras.size()));
  const auto has_long_size = [&](size_t offset) { return number_at(entry, offset, 4) == see_zip64 ? 8 : 0; };
  return number_at(extras, 4 + has_long_size(20) + has_long_size(24), 8);
}

// The offsets of the bytes that hold a mark.
std::set<uint64_t> find_marks(int fd) {
  constexpr size_t entry_size = 46;
  const Directory directory = find_directory(fd);
  std::set<uint64_t> marks;
  for (uint64_t at = directory.start; at < directory.end;) {
    const std::string entry = read_at(fd, at, entry_size);
    if (entry.size() < entry_size || !entry.starts_with("PK\1\2")) break;
    const uint64_t extras = at + entry_size + number_at(entry, 28, 2);
    at = extras + number_at(entry, 30, 2) + number_at(entry, 32, 2);
    if ((entry[9] & utf8_mark) == 0) continue;
    const uint64_t header =
        directory.preamble + local_header_of(entry, read_at(fd, extras, number_at(entry, 30, 2)));
    if (read_at(fd, header, 4) == "PK\3\4") marks.insert(header + flags_high_byte);
  }
  return marks;
}

}  // namespace

RawZip::RawZip(const std::string& path)
    : file_(base::open_file(path, O_RDONLY)), marks_(find_marks(file_.get())) {}

int RawZip::open_in(archive* reader) {
  lseek(file_.get(), 0, SEEK_SET);
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, read_block);
  archive_read_set_seek_callback(
      reader, [](archive*, void* self, la_int64_t offset, int whence) -> la_int64_t {
        const off_t reached = lseek(static_cast<RawZip*>(self)->file_.get(), offset, whence);
        return reached < 0 ? ARCHIVE_FATAL : reached;
      });
  return archive_read_open1(reader);
}

la_ssize_t RawZip::read_block(archive* reader, void* self, const void** data) {
  RawZip& zip = *static_cast<RawZip*>(self);
  const uint64_t start = lseek(zip.file_.get(), 0, SEEK_CUR);
  const ssize_t size = TEMP_FAILURE_RETRY(read(zip.file_.get(), zip.block_.data(), zip.block_.size()));
  if (size < 0) {
    archive_set_error(reader, errno, "reading the file failed");
    return ARCHIVE_FATAL;
  }
  for (auto mark = zip.marks_.lower_bound(start); mark != zip.marks_.end() && *mark < start + size; ++mark)
    zip.block_[*mark - start] &= ~utf8_mark;
  *data = zip.block_.data();
  return size;
}

}  // namespace actions
