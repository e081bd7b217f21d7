#include "sandbox/staging.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <thread>

#include "base/diagnostic.h"
#include "base/path.h"

namespace sandbox {
namespace {

using base::FileType;

// Tools compare times. To them, what a build has made is later than its sources, and nothing else differs.
void set_time(int fd, const Node& file, bool is_distinct) {
  constexpr int64_t later = int64_t{1} << 26;
  // Times that are less than two seconds apart may count as equal.
  const int64_t own =
      is_distinct ? 2 * std::stol(base::Digest::of(file.path).hex().substr(0, 6), nullptr, 16) : 0;
  const timespec time{cache::tree_file_time + (file.is_from_layer ? later : 0) + own, 0};
  const timespec times[] = {time, time};
  futimens(fd, times);
}

// A process that Tenon is starting holds all its descriptors for a moment, and a program that is open for
// writing cannot be executed. Only a file without writers can be leased.
void wait_for_writers(int folder, const std::string& name) {
  constexpr int most_tries = 200;
  const base::Fd file(openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
  // A lease that is broken sends this signal, which is ignored by default.
  fcntl(file.get(), F_SETSIG, SIGURG);
  for (int tries = 0; tries < most_tries && fcntl(file.get(), F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
       ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  fcntl(file.get(), F_SETLEASE, F_UNLCK);
}

void make_link(const std::string& path, const std::string& target) {
  base::make_folders(std::string(base::parent(path)));
  if (symlink(target.c_str(), path.c_str()) != 0) base::throw_system_error("create", path);
}

}  // namespace

void confirm_checkout(View& view, const Node& file, Observation& observation) {
  const base::FileState& file_state = view.snapshot().look(file.source);
  observation.checkouts.push_back(&file_state);
  observation.contradicts_view |= file_state.stamp.type != FileType::File ||
                                  file_state.stamp.executable != file.executable ||
                                  view.snapshot().digest(file_state) != file.entry->digest;
}

base::Fd Staging::open_folder(const Node& folder) const {
  const base::Fd root = base::open_file(base::join(stage_, folder.mount->path), O_PATH | O_DIRECTORY);
  const std::string inner = "./" + std::string(*base::below(folder.mount->path, folder.path));
  const open_how how{.flags = O_PATH | O_DIRECTORY | O_CLOEXEC,
                     .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS};
  return base::Fd(static_cast<int>(syscall(SYS_openat2, root.get(), inner.c_str(), &how, sizeof how)));
}

void Staging::put(const Node& node, Need need, Observation& observation) {
  if (node.type == FileType::Absent || node.path == node.mount->path) return;
  const auto [place, is_new] = entries_.try_emplace(node.path, Entry{&node});
  Entry& entry = place->second;
  const bool was_filled = entry.need != Need::Attributes;
  entry.need = std::max(entry.need, need);
  if (!is_new && (node.type != FileType::File || was_filled || need == Need::Attributes)) return;
  const base::Fd folder = open_folder(*node.parent);
  if (!folder) return;  // the command has removed it
  if (node.type == FileType::File) return put_file(folder.get(), entry, is_new, observation);
  const std::string name(base::basename(node.path));
  const int status = node.type == FileType::Folder
                         ? mkdirat(folder.get(), name.c_str(), 0755)
                         : symlinkat(node.target.c_str(), folder.get(), name.c_str());
  observation.contradicts_view |= status != 0;
}

void Staging::put_file(int folder, Entry& entry, bool is_new, Observation& observation) {
  const Node& node = *entry.node;
  const std::string name(base::basename(node.path));
  const bool fills = entry.need != Need::Attributes;
  // The command may have removed or replaced it since it was looked at.
  if (!is_new && base::stamp_at(folder, name.c_str(), false) != entry.stamp) return;
  if (fills && node.is_blob) observation.contradicts_view |= !node.mount->store->has_blob(node.entry->digest);
  if (fills && node.entry != nullptr && !node.is_blob) confirm_checkout(view_, node, observation);
  if (fills && node.is_blob && may_link_ && node.mount->staged == Mount::Staged::ReadOnly) {
    if (!is_new) unlinkat(folder, name.c_str(), 0);
    if (linkat(AT_FDCWD, node.source.c_str(), folder, name.c_str(), 0) == 0) return;
    is_new = true;
  }
  {
    const int flags = O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | (is_new ? O_CREAT | O_EXCL : 0);
    const base::Fd copy(openat(folder, name.c_str(), flags, node.executable ? 0755 : 0644));
    const base::Fd source = fills ? base::try_open(node.source, O_RDONLY | O_NONBLOCK) : base::Fd();
    if (!copy || (fills && !source)) {
      if (copy) fchmod(copy.get(), 0);  // as unreadable as its source
      observation.contradicts_view = true;
      return;
    }

    if (fills) {
      base::copy_data(source.get(), copy.get(), node.path);
    } else if (ftruncate(copy.get(), static_cast<off_t>(node.size())) != 0) {
      base::throw_system_error("write", node.path);
    }
    set_time(copy.get(), node, has_distinct_times_);
    entry.stamp = base::stamp_of_fd(copy.get());
  }
  if (fills && node.executable) wait_for_writers(folder, name);
}

void Staging::put_below(const Node& folder, Observation& observation) {
  base::FileStates unused;
  for (const base::FolderEntry& entry : view_.list(folder, unused).entries) {
    const Node& node = view_.child(folder, entry.name);
    put(node, Need::Change, observation);
    if (node.type == FileType::Folder) put_below(node, observation);
  }
}

void Staging::put_all(Observation& observation) {
  for (const Mount& mount : view_.mounts()) {
    if (mount.staged != Mount::Staged::No) put_below(*view_.find(mount.path), observation);
  }
}

bool Staging::exists(const std::string& path) const {
  if (base::type_of(base::join(stage_, path)) != FileType::Absent) return true;
  const Node* node = entries_.contains(path) ? nullptr : view_.find(path);
  return node != nullptr && node->type != FileType::Absent;
}

bool Staging::is_unchanged(const Entry& entry, FileType type, const std::string& on_disk) {
  const Node& node = *entry.node;
  if (type != node.type) return false;
  if (type != FileType::File) return type == FileType::Folder || base::read_link(on_disk) == node.target;
  const base::Stamp stamp = base::stamp_of(on_disk.c_str());
  if (stamp == entry.stamp && entry.need != Need::Change) return true;
  // A key that lacks the file's content cannot stand for "it came out the same".
  if (entry.need == Need::Attributes || stamp.executable != node.executable || stamp.size != entry.stamp.size)
    return false;
  const base::Fd file = base::try_open(on_disk, O_RDONLY | O_NOFOLLOW);
  return file && base::Digest::of_file(file.get(), on_disk) == view_.digest(node);
}

void Staging::take_changes_in(const std::string& folder, const std::string& layer) {
  chmod(base::join(stage_, folder).c_str(), 0755);
  const std::vector<base::FolderEntry> found = base::entries_in(base::join(stage_, folder));
  for (const auto& [name, type] : found) {
    const std::string path = base::join(folder, name);
    const std::string on_disk = base::join(stage_, path);
    const auto known = entries_.find(path);
    if (known == entries_.end() || !is_unchanged(known->second, type, on_disk)) {
      const std::string change = base::join(layer, path);
      if (type == FileType::File) base::move_file(on_disk, change);
      if (type == FileType::Link) make_link(change, layer_target(base::read_link(on_disk).value_or("")));
      if (type == FileType::Folder) base::make_folders(change);
    }
    if (type == FileType::Folder) take_changes_in(path, layer);
  }
  const std::string start = folder + "/";
  for (auto entry = entries_.lower_bound(start);
       entry != entries_.end() && entry->first.starts_with(start);) {
    const std::string_view name = std::string_view(entry->first).substr(start.size());
    if (const size_t slash = name.find('/'); slash != std::string_view::npos) {
      entry = entries_.lower_bound(start + std::string(name.substr(0, slash)) + static_cast<char>('/' + 1));
      continue;
    }
    if (!std::ranges::binary_search(found, name, std::less<>(), &base::FolderEntry::name))
      make_link(base::join(layer, entry->first), std::string(removal_target));
    ++entry;
  }
}

void Staging::take_changes(const std::string& layer) {
  base::make_folders(layer);
  for (const Mount& mount : view_.mounts()) {
    if (mount.staged == Mount::Staged::Writable) take_changes_in(mount.path, layer);
  }
}

}  // namespace sandbox
