#include "engine/outputs.h"

#include <fmt/core.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <cerrno>

#include "base/path.h"

namespace engine {
namespace {

using base::FileType;

[[noreturn]] void refuse(const Action& action, std::string_view name, std::string_view problem) {
  throw BadOutput("BLD0007",
                  fmt::format("the {} step for '{}' ended well, but its output '{}' {}", action.kind,
                              action.label, name, problem),
                  "check the flags and wrappers that the step was given; `-v` shows its command");
}

void require_type(const Action& action, const std::string& folder, std::string_view name, FileType wanted) {
  if (name.empty()) return;
  require_type(action, folder, base::parent(name), FileType::Folder);
  const FileType type = base::type_of(base::join(folder, name));
  if (type == wanted) return;
  if (type == FileType::Absent) refuse(action, name, "was not written");
  if (type == FileType::Link) refuse(action, name, "is a link");
  refuse(action, name, wanted == FileType::File ? "is not a regular file" : "is not a folder");
}

OutputFile collect_folder(const Action& action, const Output& output, const std::string& path,
                          cache::Store& store) {
  cache::Tree tree = cache::scan_tree(path, true);
  for (const cache::TreeEntry& entry : tree.entries()) {
    if (entry.type == FileType::Other)
      refuse(action, base::join(output.name, entry.path), "is no file, folder or link");
  }
  if (const cache::TreeEntry* link = tree.escaping_link()) {
    refuse(action, base::join(output.name, link->path), "is a link that leads out of the outputs");
  }
  return {.digest = store.take_tree(path, std::move(tree))->digest()};
}

}  // namespace

std::vector<OutputFile> collect_outputs(const Action& action, const sandbox::Slot& slot, cache::Store& store,
                                        std::string_view report) {
  const std::string folder = slot.on_disk(sandbox::output_folder);
  for (const Output& output : action.outputs) {
    const std::string path = base::join(folder, output.name);
    if (output.is_optional && base::type_of(path) == FileType::Absent) base::write_file(path, "");
    if (output.is_report) continue;
    require_type(action, folder, output.name, output.is_folder ? FileType::Folder : FileType::File);
  }
  std::vector<OutputFile> files;
  for (const Output& output : action.outputs) {
    const std::string path = base::join(folder, output.name);
    if (output.is_report) {
      files.push_back({store.put_blob(report), false, report.size()});
    } else if (output.is_folder) {
      files.push_back(collect_folder(action, output, path, store));
    } else {
      const base::Stamp stamp = base::stamp_of(path.c_str());
      files.push_back({store.take_blob(path), output.executable || stamp.executable, stamp.size});
      // It is still there if the store had it, and must not become part of a later output that is a folder.
      base::remove_tree(path);
    }
  }
  return files;
}

std::optional<std::string> read_report(const Action& action, const sandbox::Slot& slot) {
  constexpr uint64_t most_bytes = uint64_t{64} << 20;
  const std::optional<uint32_t> index = report_of(action);
  if (!index) return std::nullopt;
  const std::string path = base::join(slot.on_disk(sandbox::output_folder), action.outputs[*index].name);
  if (base::type_of(path) != FileType::File) return std::nullopt;
  const base::MappedFile file(path);
  return std::string(file.bytes().size() <= most_bytes ? file.bytes() : "");
}

bool outputs_mention(const Action& action, const std::vector<OutputFile>& outputs, cache::Store& store,
                     const std::vector<std::string>& texts) {
  const auto mentions = [&](const std::string& path) {
    const base::MappedFile file(path);
    return std::ranges::any_of(texts,
                               [&](const std::string& text) { return base::contains(file.bytes(), text); });
  };
  for (size_t i = 0; i < outputs.size(); ++i) {
    const base::Digest& digest = outputs[i].digest;
    if (!action.outputs[i].is_folder) {
      if (mentions(store.blob_path(digest))) return true;
      continue;
    }
    const std::shared_ptr<const cache::Tree> tree = store.pin_tree(digest);
    const auto holds_one = [&](const cache::TreeEntry& entry) {
      return mentions(base::join(store.tree_path(digest), entry.path));
    };
    if (!tree || std::ranges::any_of(tree->entries(), holds_one)) return true;
  }
  return false;
}

void require_room(const cache::Store& store, const sandbox::Outcome& outcome) {
  struct statvfs disk{};
  if (statvfs(store.scratch().c_str(), &disk) != 0 || disk.f_blocks == 0) return;
  // A tool that fails removes what it wrote, so the disk may have a little room again.
  constexpr uint64_t little = uint64_t{1} << 30;
  const bool said_so = !outcome.exit.ok() && disk.f_bavail * disk.f_frsize < little &&
                       base::contains(outcome.log, "No space left on device");
  if (disk.f_bfree > 0 && !said_so) return;
  errno = ENOSPC;
  base::throw_system_error("write to the cache in", store.settings().folder);
}

}  // namespace engine
