#include "support/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <map>
#include <memory>
#include <stdexcept>

#include "support/process.h"

namespace tenon::test {
namespace {

void check(archive* writer, la_ssize_t status) {
  if (status < ARCHIVE_OK) {
    const char* reason = archive_error_string(writer);
    throw std::runtime_error(reason != nullptr ? reason : "cannot write an archive");
  }
}

void choose_format(archive* writer, const Path& ending) {
  if (ending == ".zip") {
    check(writer, archive_write_set_format_zip(writer));
    return;
  }
  const std::map<Path, int> filters{{".gz", ARCHIVE_FILTER_GZIP},
                                    {".xz", ARCHIVE_FILTER_XZ},
                                    {".bz2", ARCHIVE_FILTER_BZIP2},
                                    {".zst", ARCHIVE_FILTER_ZSTD}};
  check(writer, archive_write_set_format_pax_restricted(writer));
  check(writer, archive_write_add_filter(writer, filters.at(ending)));
}

void add(archive* writer, const Entry& entry) {
  const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> header{archive_entry_new(),
                                                                             &archive_entry_free};
  archive_entry_set_pathname(header.get(), entry.name.c_str());
  archive_entry_set_filetype(header.get(), entry.kind == Entry::Kind::SymbolicLink ? AE_IFLNK : AE_IFREG);
  archive_entry_set_perm(header.get(), 0644);
  switch (entry.kind) {
    case Entry::Kind::File:
      archive_entry_set_size(header.get(), static_cast<la_int64_t>(entry.content.size()));
      break;
    case Entry::Kind::SymbolicLink:
      archive_entry_set_symlink(header.get(), entry.content.c_str());
      break;
    case Entry::Kind::HardLink:
      archive_entry_set_hardlink(header.get(), entry.content.c_str());
      break;
  }
  check(writer, archive_write_header(writer, header.get()));
  if (entry.kind == Entry::Kind::File) {
    check(writer, archive_write_data(writer, entry.content.data(), entry.content.size()));
  }
}

}  // namespace

void write_archive(const Path& file, const std::vector<Entry>& entries) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer{archive_write_new(),
                                                                       &archive_write_free};
  choose_format(writer.get(), file.extension());
  check(writer.get(), archive_write_open_filename(writer.get(), file.c_str()));
  for (const Entry& entry : entries) {
    add(writer.get(), entry);
  }
  check(writer.get(), archive_write_close(writer.get()));
}

std::string sha256_of(const Path& file) {
  const Result result = run({"sha256sum", file});
  if (result.status != 0) {
    throw std::runtime_error(result.err);
  }
  return result.out.substr(0, result.out.find(' '));
}

}  // namespace tenon::test
