#include "engine/publisher.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "engine/kept_files.h"

namespace engine {

Publisher::Publisher(Folders folders, cache::Store& store, base::Snapshot& snapshot)
    : folders_(std::move(folders)),
      staging_(folders_.on_disk(staging_folder)),
      list_(folders_),
      store_(store),
      snapshot_(snapshot) {
  base::make_folders(staging_);
  base::empty_folder(staging_);
}

void Publisher::watch(const base::FileState& file_state) {
  const std::lock_guard lock(mutex_);
  file_states_.push_back(&file_state);
}

bool Publisher::is_there(const std::string& path, const base::Digest& digest, bool executable) {
  const base::FileState& file_state = snapshot_.look(folders_.on_disk(path));
  // A file that an earlier build did not vouch for is as quickly replaced as hashed.
  const bool right = file_state.stamp.executable == executable && file_state.known_digest() == digest;
  if (!right) return false;
  list_.add(path, false);
  watch(file_state);
  return true;
}

// What an earlier build left may be in the way: a folder, or above it a file or a link.
void Publisher::clear_way_to(const std::string& path) const {
  const std::string_view out = folders_.out;
  std::string_view rest = base::below(out, base::parent(path)).value_or("");
  std::string above(out);
  // Behind a link lie the store's files, or the user's. Only PROFILE and TRIPLE may be links that the user
  // made.
  constexpr int users_levels = 2;
  for (int level = 1; !rest.empty(); ++level) {
    above = base::join(above, base::pop_name(rest));
    const base::FileType type = base::type_of(above);
    if (type == base::FileType::File ||
        (type == base::FileType::Link && (level > users_levels || cache::leads_to_checkout(above))))
      return base::remove_tree(above);
  }
  if (base::contains(base::below(out, path).value_or(""), "/" + std::string(generated_folder) + "/") &&
      base::type_of(path) == base::FileType::Folder)
    base::remove_tree(path);
}

void Publisher::write(const std::string& path, bool executable,
                      const std::function<std::optional<base::Digest>(int)>& fill) {
  const std::string full = folders_.on_disk(path);
  base::PendingFile file(staging_, executable ? 0777 : 0666);
  const std::optional<base::Digest> digest = fill(file.fd());
  // With a time just before this tick, any later write shows, and there is no need to wait for the next.
  constexpr int64_t second_ns = 1'000'000'000;
  const int64_t time = base::file_clock_ns() - 1;
  const timespec times[] = {{0, UTIME_OMIT}, {time / second_ns, time % second_ns}};
  futimens(file.fd(), times);
  list_.add(path, false);
  clear_way_to(full);
  file.commit(full);
  watch(snapshot_.adopt(full, base::stamp_of_fd(file.fd()), digest));
}

bool Publisher::outputs(const Action& action, const Result& result) {
  for (size_t i = 0; i < action.outputs.size(); ++i) {
    const Output& output = action.outputs[i];
    const OutputFile& made = result.outputs[i];
    // Readers of a folder output need its entries at once, so even an unpublished tree is pinned.
    if (output.is_folder && !store_.pin_tree(made.digest)) return false;
    if (output.publish.empty()) continue;
    const bool is_published = output.copies_files ? files(output.publish, made.digest)
                              : output.is_folder  ? folder(output.publish, made.digest)
                                                  : file(output.publish, made);
    if (!is_published) return false;
  }
  if (!action.policy.keeps_failure_in.empty()) list_.discard(action.policy.keeps_failure_in);
  return true;
}

KeptFiles Publisher::keep_files(const std::string& path, const std::string& source) try {
  const std::string full = folders_.on_disk(path);
  const std::string copy = base::join(staging_, base::unique_name());
  const bool is_whole = copy_kept_files(source, copy);
  list_.add(path, true);
  clear_way_to(full);
  base::remove_tree(full);
  base::move_file(copy, full);
  return is_whole ? KeptFiles::All : KeptFiles::Some;
} catch (const base::Error&) {
  // The failure itself is what the user must hear of.
  return KeptFiles::None;
}

bool Publisher::file(const std::string& path, const OutputFile& output) {
  const std::string full = folders_.on_disk(path);
  if (is_there(path, output.digest, output.executable)) return true;
  const base::Fd blob =
      store_.has_blob(output.digest) ? base::try_open(store_.blob_path(output.digest), O_RDONLY) : base::Fd();
  if (!blob) return false;
  write(path, output.executable, [&](int fd) {
    base::copy_data(blob.get(), fd, full);
    return output.digest;
  });
  return true;
}

bool Publisher::folder(const std::string& path, const base::Digest& tree, std::string_view inner) {
  if (!store_.pin_tree(tree)) return false;
  const std::string checkout = store_.tree_path(tree);
  link(path, base::join(checkout, inner));
  watch(snapshot_.adopt(checkout + "/.", base::stamp_of(checkout.c_str()), std::nullopt));
  return true;
}

bool Publisher::files(const std::string& folder, const base::Digest& tree) {
  const std::shared_ptr<const cache::Tree> pinned = store_.pin_tree(tree);
  if (!pinned) return false;
  const auto is_missing = [&](const cache::TreeEntry& entry) {
    return entry.type == base::FileType::File &&
           !is_there(base::join(folder, entry.path), entry.digest, entry.executable);
  };
  std::vector<cache::TreeEntry> missing;
  std::ranges::copy_if(pinned->entries(), std::back_inserter(missing), is_missing);
  if (!missing.empty() && !store_.check_tree(tree)) return false;
  for (const cache::TreeEntry& entry : missing) {
    copy(base::join(folder, entry.path), base::join(store_.tree_path(tree), entry.path), entry.digest,
         entry.executable, [] { return true; });
  }
  return true;
}

void Publisher::text(const std::string& path, std::string_view text, bool executable) {
  const std::string full = folders_.on_disk(path);
  const base::Digest digest = base::Digest::of(text);
  if (is_there(path, digest, executable)) return;
  write(path, executable, [&](int fd) {
    base::write_all(fd, text, full);
    return digest;
  });
}

void Publisher::copy(const std::string& path, const std::string& source, const base::Digest& digest,
                     bool executable, const std::function<bool()>& is_unchanged) {
  write(path, executable, [&](int fd) {
    base::copy_data(base::open_file(source, O_RDONLY | O_NONBLOCK).get(), fd, folders_.on_disk(path));
    return is_unchanged() ? std::optional(digest) : std::nullopt;
  });
}

void Publisher::link(const std::string& path, const std::string& target) {
  const std::string full = folders_.on_disk(path);
  list_.add(path, true);
  clear_way_to(full);
  if (base::read_link(full) != target) {
    // A link outside the outputs may lie on another file system than the staging folder.
    base::make_folders(std::string(base::parent(full)));
    base::remove_tree(full);  // a folder, in a copy of out/ that followed links
    if (symlink(target.c_str(), full.c_str()) != 0) base::throw_system_error("create", full);
  }
  watch(snapshot_.adopt(full, base::stamp_of(full.c_str()), std::nullopt));
}

}  // namespace engine
