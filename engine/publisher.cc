#include "engine/publisher.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

namespace engine {

Publisher::Publisher(std::string root, std::string staging, cache::Store& store, base::Snapshot& snapshot)
    : root_(std::move(root)), staging_(std::move(staging)), store_(store), snapshot_(snapshot) {
  base::make_folders(staging_);
  base::empty_folder(staging_);
}

void Publisher::watch(const base::Sighting& sighting) {
  const std::lock_guard lock(mutex_);
  sightings_.push_back(&sighting);
}

bool Publisher::is_there(const std::string& path, const base::Digest& digest, bool executable) {
  const base::Sighting& sighting = snapshot_.look(base::join(root_, path));
  // A file that an earlier build did not vouch for is as quickly replaced as hashed.
  const bool right = sighting.stamp.executable == executable && sighting.known_digest() == digest;
  if (right) watch(sighting);
  return right;
}

// What an earlier build left may be in the way: a folder, or above it a file or a link into the store.
void Publisher::clear_way_to(const std::string& path) const {
  const std::string_view out = base::parent(staging_);
  for (std::string_view above = base::parent(path); !base::below(out, above).value_or("").empty();
       above = base::parent(above)) {
    const std::string place(above);
    const base::FileType type = base::type_of(place);
    const bool is_checkout =
        type == base::FileType::Link && base::contains(base::read_link(place).value_or(""), "/trees/");
    // Behind such a link lie the store's own files, which must not be taken for ours.
    if (is_checkout) return base::remove_tree(place);
  }
  for (std::string_view above = base::parent(path); !base::below(out, above).value_or("").empty();
       above = base::parent(above)) {
    if (base::type_of(std::string(above)) == base::FileType::File)
      return base::remove_tree(std::string(above));
  }
  if (base::contains(base::below(out, path).value_or(""), "/gen/") &&
      base::type_of(path) == base::FileType::Folder)
    base::remove_tree(path);
}

void Publisher::write(const std::string& path, const base::Digest& digest, bool executable,
                      const std::function<void(int)>& fill) {
  base::PendingFile file(staging_, executable ? 0777 : 0666);
  fill(file.fd());
  // With a time just before this tick, any later write shows, and there is no need to wait for the next.
  constexpr int64_t second_ns = 1'000'000'000;
  const int64_t time = base::file_clock_ns() - 1;
  const timespec times[] = {{0, UTIME_OMIT}, {time / second_ns, time % second_ns}};
  futimens(file.fd(), times);
  clear_way_to(path);
  file.commit(path);
  watch(snapshot_.adopt(path, base::stamp_of_fd(file.fd()), digest));
}

bool Publisher::file(const std::string& path, const OutputFile& output) {
  const std::string full = base::join(root_, path);
  if (is_there(path, output.digest, output.executable)) return true;
  const base::Fd blob =
      store_.has_blob(output.digest) ? base::try_open(store_.blob_path(output.digest), O_RDONLY) : base::Fd();
  if (!blob) return false;
  write(full, output.digest, output.executable, [&](int fd) { base::copy_data(blob.get(), fd, full); });
  return true;
}

bool Publisher::folder(const std::string& path, const base::Digest& tree, std::string_view inner) {
  if (!store_.pin_tree(tree)) return false;
  const std::string checkout = store_.tree_path(tree);
  clear_way_to(base::join(root_, path));
  link(path, base::join(checkout, inner));
  watch(snapshot_.adopt(checkout + "/.", base::stamp_of(checkout.c_str()), std::nullopt));
  return true;
}

void Publisher::text(const std::string& path, std::string_view text, bool executable) {
  const std::string full = base::join(root_, path);
  const base::Digest digest = base::Digest::of(text);
  if (!is_there(path, digest, executable))
    write(full, digest, executable, [&](int fd) { base::write_all(fd, text, full); });
}

void Publisher::link(const std::string& path, const std::string& target) {
  const std::string full = base::join(root_, path);
  if (base::read_link(full) != target) {
    // A link outside the outputs may lie on another file system than the staging folder.
    base::make_folders(std::string(base::parent(full)));
    unlink(full.c_str());
    if (symlink(target.c_str(), full.c_str()) != 0) base::throw_system_error("create", full);
  }
  watch(snapshot_.adopt(full, base::stamp_of(full.c_str()), std::nullopt));
}

}  // namespace engine
