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

bool Publisher::is_checkout(const std::string& link) const {
  return base::below(store_.settings().folder, base::read_link(link).value_or("")).has_value();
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
  // What an earlier build left may be in the way: a file where a folder is needed now, or the reverse.
  for (std::string above = path;
       above.size() > root_.size() && base::below(base::parent(staging_), base::parent(above));
       above = std::string(base::parent(above))) {
    const base::FileType type = base::type_of(above);
    if (above == path ? type == base::FileType::Folder : type == base::FileType::File || is_checkout(above))
      base::remove_tree(above);
    if (type == base::FileType::Folder) break;
  }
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
  // An earlier build may have had files of its own there.
  if (base::type_of(base::join(root_, path)) == base::FileType::Folder)
    base::remove_tree(base::join(root_, path));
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
