#include "actions/patch/program/edited_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>

#include "actions/patch/program/hunks.h"
#include "base/diagnostic.h"
#include "base/filesystem.h"

namespace actions {

void write_edited(const std::string& original, const FileDiff& diff, const std::string& path,
                  const base::Fd& output) {
  const base::Fd input = base::open_file(original, O_RDONLY);
  if (diff.hunks.empty()) return base::copy_data(input.get(), output.get(), path);
  const size_t size = base::file_size(original);
  const base::MappedFile mapped(original);
  if (mapped.bytes().size() != size) base::throw_system_error("map", path);

  off_t done = 0;
  const auto copy_until = [&](size_t end) {
    while (static_cast<size_t>(done) < end) {
      if (sendfile(output.get(), input.get(), &done, end - done) <= 0)
        base::throw_system_error("write", path);
    }
  };
  for (const Edit& edit : place_hunks(mapped.bytes(), diff, path)) {
    copy_until(edit.start);
    base::write_all(output.get(), edit.text, path);
    done = static_cast<off_t>(edit.end);
  }
  copy_until(size);
}

}  // namespace actions
