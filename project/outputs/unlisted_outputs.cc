#include "project/outputs/unlisted_outputs.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "actions/paths.h"
#include "base/bytes.h"
#include "cache/store.h"
#include "engine/journal.h"
#include "engine/state.h"
#include "project/outputs/output_base.h"

namespace project {
namespace {

using base::FileType;

// Calls `visit` for all but the folders, at `path` and below it.
void walk(const engine::Folders& folders, const std::string& path,
          const std::function<void(const std::string&, FileType)>& visit) {
  const std::string place = folders.on_disk(path);
  const FileType type = base::type_of(place);
  if (type == FileType::Absent) return;
  if (type != FileType::Folder) return visit(path, type);
  for (const base::FolderEntry& entry : base::entries_in(place))
    walk(folders, base::join(path, entry.name), visit);
}

std::optional<base::Digest> digest_of(const std::string& file) {
  const base::Fd fd = base::try_open(file, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!fd || base::stamp_of_fd(fd.get()).type != FileType::File) return std::nullopt;
  return base::Digest::of_file(fd.get(), file);
}

bool is_shared_library(std::string_view path) {
  const std::string_view name = base::basename(path);
  return name.ends_with(".so") || base::contains(name, ".so.") || name.ends_with(".dll") ||
         name.ends_with(".dylib");
}

// What the state files and the journals of some output folders say.
class Evidence {
 public:
  Evidence(const engine::Folders& folders, const std::vector<std::string>& output_folders)
      : folders_(folders) {
    for (const std::string& folder : output_folders) {
      read_state(folder);
      try {
        read_journals(folders.on_disk(base::join(folder, actions::audit_folder)));
      } catch (const base::Malformed&) {
        // A damaged journal shows nothing more.
      }
    }
  }

  bool names(const std::string& path) const { return paths_.contains(path); }
  bool names(const base::Digest& digest) const { return digests_.contains(digest); }
  bool names_below(const std::string& folder) const {
    const auto next = paths_.lower_bound(folder + "/");
    return next != paths_.end() && base::below(folder, *next);
  }

  // Whether the path holds other bytes than a build put there.
  bool is_replaced(const std::string& path) const {
    const std::string file = folders_.on_disk(path);
    const base::Stamp now = base::stamp_of(file.c_str());
    const auto stamp = stamps_.find(path);
    if (now.type != FileType::File || (stamp != stamps_.end() && stamp->second == now)) return false;
    // A copy of out/ changes all of a stamp but the size.
    const bool has_other_size = stamp != stamps_.end() && stamp->second.size != now.size;
    const auto product = products_.find(path);
    if (product == products_.end() && !has_other_size) return false;
    const std::optional<base::Digest> digest = digest_of(file);
    if (product != products_.end() && digest == product->second) return false;
    // A build that was killed has published without a record, and then the store has the bytes.
    return !digest || !is_stored(*digest);
  }

  bool is_stored(const base::Digest& digest) const {
    if (digest == base::Digest::of("")) return false;
    if (!store_) {
      const cache::Settings settings = cache::Settings::from_environment();
      if (base::type_of(base::join(settings.folder, "blobs")) == FileType::Absent) return false;
      store_.emplace(settings);
    }
    return store_->has_blob(digest);
  }

 private:
  void read_state(const std::string& folder) {
    const auto seen = engine::State::paths_in(folders_.on_disk(folder + "/.state"));
    // The project may have moved since, and the path of the journal says from where.
    const std::string journal = engine::Journal::newest_path(base::join(folder, actions::audit_folder))
                                    .substr(actions::out_folder.size());
    std::string out = folders_.out;
    for (const auto& [place, stamp] : seen) {
      if (place.ends_with(journal)) out = place.substr(0, place.size() - journal.size());
    }
    for (const auto& [place, stamp] : seen) {
      const std::optional<std::string_view> inner = base::below(out, place);
      if (!inner || (stamp.type != FileType::File && stamp.type != FileType::Link)) continue;
      const std::string path = base::join(actions::out_folder, *inner);
      paths_.insert(path);
      if (stamp.type == FileType::File && base::below(folder, path)) stamps_[path] = stamp;
    }
  }

  void read_journals(const std::string& folder) {
    const std::optional<engine::Journal> newest = engine::Journal::newest(folder);
    if (!newest) return;
    read_journal(*newest);
    std::map<uint64_t, std::string, std::greater<>> builds;
    for (const auto& [path, build] : newest->older) {
      paths_.insert(path);
      builds[build] = path;
    }
    for (const auto& [build, path] : builds) {
      if (const auto older = engine::Journal::of_product(folder, path)) read_journal(*older);
    }
  }

  // What a newer record said of a path stays.
  void read_journal(const engine::Journal& journal) {
    for (const auto& [path, entry] : journal.products) {
      paths_.insert(path);
      if (path.empty() || journal.entries.at(entry).links.empty()) continue;
      for (const engine::Journal::Made& made : journal.links(entry).outputs) {
        digests_.insert(made.digest);
        if (made.published == path && !made.is_folder) products_.try_emplace(path, made.digest);
      }
    }
    // Prebuilt libraries are inputs of links, and those that lie beside tests are inputs of their runs.
    for (uint32_t number = 0; number < journal.file_info_count(); ++number) {
      const engine::FileInfo& file_info = journal.file_info(number);
      if (file_info.type != FileType::File) continue;
      digests_.insert(file_info.digest);
      if (base::below(actions::out_folder, file_info.path)) paths_.emplace(file_info.path);
    }
  }

  const engine::Folders& folders_;
  std::set<std::string> paths_;
  std::set<base::Digest> digests_;
  std::map<std::string, base::Stamp> stamps_;
  std::map<std::string, base::Digest> products_;
  mutable std::optional<cache::Store> store_;
};

// Nullopt for a file that is not to be listed. `inner` starts at out/PROFILE/TRIPLE.
std::optional<std::string> maker_of_file(const std::string& file, std::string_view inner,
                                         const Evidence& evidence) {
  // A program could still load such a library, and a compile could read such a header.
  const bool is_used = is_shared_library(inner) || inner.starts_with("gen/") ||
                       inner.starts_with("include/") || inner.starts_with("bindings/");
  if (!is_used && inner != "lcov.info" && !inner.ends_with(".a") && !base::stamp_of(file.c_str()).executable)
    return std::nullopt;
  const std::optional<base::Digest> digest = digest_of(file);
  if (digest && *digest != base::Digest::of("") && (evidence.names(*digest) || evidence.is_stored(*digest)))
    return std::string(is_used ? "" : unrecorded_maker);
  return is_shared_library(inner) ? std::optional(std::string(unknown_maker)) : std::nullopt;
}

// As libz.so leads to libz.so.1.3, or libz.dylib to libz.1.dylib.
bool is_other_name_of_library(const engine::Folders& folders, const std::string& link,
                              const engine::OutputList& list) {
  const std::string target(base::basename(base::real_path(folders.on_disk(link)).value_or("")));
  const auto library = list.items().find(base::join(base::parent(link), target));
  const std::string_view name = base::basename(link);
  return library != list.items().end() && library->second.maker != unknown_maker && is_shared_library(name) &&
         target.starts_with(name.substr(0, name.find('.') + 1));
}

}  // namespace

std::vector<std::string> own_output_folders(const engine::Folders& folders, const engine::OutputList& list) {
  std::vector<std::string> own = output_folders(folders);
  std::erase_if(own, [&](const std::string& folder) {
    const auto next = list.items().lower_bound(folder + "/");
    if (next != list.items().end() && base::below(folder, next->first)) return false;
    // A build that failed at once has left only the state file.
    const auto entries = base::list_folder(folders.on_disk(folder));
    return entries && entries->size() > 1 && !Evidence(folders, {folder}).names_below(folder);
  });
  return own;
}

void adopt_outputs(const engine::Folders& folders, engine::OutputList& list) {
  const std::vector<std::string> own = own_output_folders(folders, list);
  const Evidence evidence(folders, own);
  std::vector<std::string> links;
  for (const std::string& folder : own) {
    walk(folders, folder, [&](const std::string& path, FileType type) {
      const std::string_view inner = *base::below(folder, path);
      if (type == FileType::Link) {
        links.push_back(path);
      } else if (evidence.names(path) || inner.starts_with(".audit/maps/")) {
        list.adopt(path, {std::string(evidence.is_replaced(path) ? unknown_maker : "")});
      } else if (const auto maker = maker_of_file(folders.on_disk(path), inner, evidence)) {
        list.adopt(path, {*maker});
      }
    });
  }
  for (const std::string_view fixed : actions::fixed_folders) {
    walk(folders, std::string(fixed), [&](const std::string& path, FileType type) {
      if (type == FileType::Link) links.push_back(path);
    });
  }
  for (const std::string& link : links) {
    if (std::ranges::count(actions::fixed_folders, link) > 0 || evidence.names(link) ||
        evidence.names_below(link) || cache::leads_to_checkout(folders.on_disk(link)) ||
        is_other_name_of_library(folders, link, list))
      list.adopt(link, {.is_link = true});
  }
}

void remove_outputs(const engine::Folders& folders, engine::OutputList& list,
                    std::vector<std::string> outputs) {
  if (outputs.empty()) return;
  std::vector<std::string> concerned = output_folders(folders);
  std::erase_if(concerned, [&](const std::string& folder) {
    return std::ranges::none_of(
        outputs, [&](const std::string& path) { return base::below(folder, path).has_value(); });
  });
  const Evidence evidence(folders, concerned);
  std::erase_if(outputs, [&](const std::string& path) {
    const engine::OutputList::Item& item = list.items().at(path);
    const bool became_link = !item.is_link && base::type_of(folders.on_disk(path)) == FileType::Link;
    if (item.maker != unknown_maker && !became_link && !evidence.is_replaced(path)) return false;
    list.adopt(path, {std::string(unknown_maker)});
    return true;
  });
  list.remove(outputs);
}

std::vector<base::Diagnostic> unknown_libraries(const engine::Folders& folders,
                                                const engine::OutputList& list, const std::string& folder) {
  std::vector<base::Diagnostic> warnings;
  for (const auto& [path, item] : list.items()) {
    if (item.maker != unknown_maker || !base::below(folder, path) || !is_shared_library(path) ||
        base::type_of(folders.on_disk(path)) == FileType::Absent)
      continue;
    warnings.push_back(
        {.code = "ENV0009",
         .message = fmt::format("programs can load '{}', which this build does not make", path),
         .help = "remove it, unless you put it there",
         .severity = base::Severity::Warning});
  }
  return warnings;
}

}  // namespace project
