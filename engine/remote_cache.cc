#include "engine/remote_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/path.h"

namespace engine {
namespace {

using base::Digest;
using base::FileType;

constexpr uint64_t slots = 8;

Digest slot_key(const Digest& first, uint64_t slot) {
  return Digest::of(base::Writer().text("path set").digest(first).number(slot).bytes());
}

// Every folder comes before what it holds, and nothing lies behind a file or a link.
bool is_safe(const cache::Tree& tree) {
  const cache::TreeEntry* last = nullptr;
  for (const cache::TreeEntry& entry : tree.entries()) {
    const std::optional<base::RelativePath> path = base::RelativePath::parse(entry.path);
    const cache::TreeEntry* above = tree.find(base::parent(entry.path));
    const bool placed =
        base::parent(entry.path).empty() || (above != nullptr && above->type == FileType::Folder);
    const bool has_nul = base::contains(entry.path + entry.target, {"\0", 1});
    if (!path || path->str() != entry.path || entry.path.empty() || !placed || has_nul ||
        (last != nullptr && last->path == entry.path))
      return false;
    last = &entry;
  }
  return tree.escaping_link() == nullptr;
}

}  // namespace

RemoteCache::~RemoteCache() {
  remote_.interrupt();
  finish();
}

void RemoteCache::fetch(const std::vector<remote::Blob>& blobs) { has_all(blobs); }

bool RemoteCache::has_all(const std::vector<remote::Blob>& blobs) {
  std::vector<remote::Blob> missing = blobs;
  std::erase_if(missing, [&](const remote::Blob& blob) { return store_.has_blob(blob.digest); });
  return missing.empty() || remote_.fetch(missing);
}

std::shared_ptr<const cache::Tree> RemoteCache::check_out(const std::vector<cache::TreeEntry>& entries) {
  const cache::Tree tree(entries);
  std::vector<remote::Blob> blobs;
  for (const cache::TreeEntry& entry : tree.entries()) {
    if (entry.type == FileType::File) blobs.push_back({entry.digest, entry.size});
  }
  if (!is_safe(tree) || !has_all(blobs)) return nullptr;
  const std::string folder = base::join(store_.scratch(), base::unique_name());
  base::make_folders(folder);
  for (const cache::TreeEntry& entry : tree.entries()) {
    const std::string path = base::join(folder, entry.path);
    if (entry.type == FileType::Folder) base::make_folders(path);
    if (entry.type == FileType::Link && symlink(entry.target.c_str(), path.c_str()) != 0) return nullptr;
    if (entry.type != FileType::File) continue;
    const base::Fd blob = base::try_open(store_.blob_path(entry.digest), O_RDONLY);
    if (!blob) return nullptr;
    base::copy_data(blob.get(), base::create_file(path, entry.executable ? 0755 : 0644).get(), path);
  }
  return store_.take_tree(folder, cache::scan_tree(folder, true));
}

bool RemoteCache::bring(const Action& action, const Result& result, bool whole) {
  std::vector<remote::Blob> blobs;
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const Output& output = action.outputs[i];
    if (whole || output.is_folder || output.is_report || !output.publish.empty())
      blobs.push_back({result.outputs[i].digest, result.outputs[i].size});
  }
  if (!has_all(blobs)) return false;
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const Digest& digest = result.outputs[i].digest;
    if (!action.outputs[i].is_folder || store_.pin_tree(digest)) continue;
    const auto tree = check_out(cache::Tree::decode(store_.read_blob(digest).value_or("")).entries());
    if (!tree || tree->digest() != digest) return false;
  }
  return true;
}

std::optional<Result> RemoteCache::find(const Action& action, const Digest& first, bool whole,
                                        const std::function<Digest(const PathSet&)>& second_of) {
  for (uint64_t slot = 0; slot < slots; ++slot) {
    const std::optional<remote::RemoteEntry> listed = remote_.get(slot_key(first, slot));
    if (!listed) break;
    try {
      const PathSet paths = PathSet::decode(listed->note);
      const Digest second = second_of(paths);
      const std::optional<remote::RemoteEntry> entry =
          paths.depends_on_location ? std::nullopt : remote_.get(second);
      if (!entry) continue;
      base::Reader reader(entry->note);
      Result result = decode_result(reader);
      bool fits = result.key == second && result.path_set == Digest::of(listed->note) &&
                  result.outputs.size() == action.outputs.size();
      for (size_t i = 0; fits && i < action.outputs.size(); ++i) {
        const auto file =
            std::ranges::find(entry->files, "outputs/" + action.outputs[i].name, &remote::RemoteFile::path);
        fits = file != entry->files.end() && file->blob.digest == result.outputs[i].digest;
        if (fits) result.outputs[i].size = file->blob.size;
      }
      if (!fits || !bring(action, result, whole)) continue;
      store_.put_blob(listed->note);
      return result;
    } catch (const base::Malformed&) {
      // A miss, like any other.
    }
  }
  return std::nullopt;
}

// A folder is its encoding, with its files beside it, so that the server keeps them for as long.
std::optional<remote::RemoteEntry> RemoteCache::entry_for(const std::vector<Output>& outputs,
                                                          const Result& result) {
  base::Writer note;
  encode(result, note);
  remote::RemoteEntry entry{.note = note.bytes()};
  for (size_t i = 0; i < outputs.size(); ++i) {
    const OutputFile& output = result.outputs[i];
    const std::string path = store_.blob_path(output.digest);
    const auto tree = outputs[i].is_folder ? store_.pin_tree(output.digest) : nullptr;
    if (!store_.has_blob(output.digest) || (outputs[i].is_folder && !tree)) return std::nullopt;
    entry.files.push_back({"outputs/" + outputs[i].name,
                           {output.digest, base::stamp_of(path.c_str()).size},
                           output.executable,
                           path});
    for (const cache::TreeEntry& file : tree ? tree->entries() : std::vector<cache::TreeEntry>()) {
      if (file.type != FileType::File) continue;
      entry.files.push_back({fmt::format("trees/{}", entry.files.size()),
                             {file.digest, file.size},
                             false,
                             base::join(store_.tree_path(output.digest), file.path)});
    }
  }
  return entry;
}

void RemoteCache::upload(const std::vector<Output>& outputs, const Digest& first, const Result& result,
                         bool is_new) {
  const std::optional<std::string> paths = store_.read_blob(result.path_set);
  if (!paths || PathSet::decode(*paths).depends_on_location) return;
  const std::optional<remote::RemoteEntry> known = is_new ? std::nullopt : remote_.get(result.key);
  if (!known || !remote_.has_files(*known)) {
    std::optional<remote::RemoteEntry> entry = entry_for(outputs, result);
    if (!entry) return;
    remote_.put(result.key, std::move(*entry));
  }
  uint64_t slot = 0;
  for (; slot < slots; ++slot) {
    const std::optional<remote::RemoteEntry> taken = remote_.get(slot_key(first, slot));
    if (!taken) break;
    if (taken->note == *paths) return;
  }
  remote_.put(slot_key(first, slot < slots ? slot : result.path_set.bytes[0] % slots), {.note = *paths});
}

void RemoteCache::offer(const Action& action, const Digest& first, std::shared_ptr<const Result> result,
                        bool is_new) {
  constexpr size_t most_threads = 32;
  const std::lock_guard lock(mutex_);
  offers_.emplace_back([this, outputs = action.outputs, first, result = std::move(result), is_new] {
    upload(outputs, first, *result, is_new);
  });
  if (offers_.size() > idle_ && threads_.size() < most_threads) threads_.emplace_back([this] { work(); });
  changed_.notify_one();
}

void RemoteCache::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    changed_.wait(lock, [&] { return finishing_ || !offers_.empty(); });
    --idle_;
    if (offers_.empty()) return;
    const std::function<void()> next = std::move(offers_.front());
    offers_.pop_front();
    lock.unlock();
    try {
      next();
    } catch (const std::exception&) {
      // What cannot be read here is not shared, which costs another machine a miss.
    }
    lock.lock();
  }
}

void RemoteCache::finish() {
  {
    const std::lock_guard lock(mutex_);
    finishing_ = true;
  }
  changed_.notify_all();
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  remote_.finish();
}

}  // namespace engine
