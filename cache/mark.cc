#include "cache/mark.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/diagnostic.h"
#include "base/digest.h"
#include "base/path.h"
#include "base/stamp.h"

namespace cache {
namespace {

constexpr std::string_view mark_name = ".tenon-cache";

std::vector<base::FolderEntry> children(const std::string& folder) { return base::entries_in(folder); }

bool is_marked(const std::string& folder) {
  return base::type_of(base::join(folder, mark_name)) == base::FileType::File;
}

// blobs/ab/<hex> or results/ab/<hex>.
bool has_entry(const std::string& folder) {
  return std::ranges::any_of(children(folder), [&](const base::FolderEntry& shard) {
    return shard.name.size() == 2 &&
           std::ranges::any_of(children(base::join(folder, shard.name)), [&](const base::FolderEntry& file) {
             return file.name.starts_with(shard.name) && base::Digest::from_hex(file.name);
           });
  });
}

// What a store without entries may hold, and what git or a new file system needs.
bool is_leftover(const std::string& folder, const base::FolderEntry& entry) {
  const std::string path = base::join(folder, entry.name);
  constexpr std::string_view placeholders[] = {".gitignore", ".gitkeep", ".keep", "CACHEDIR.TAG",
                                               "lost+found"};
  if (std::ranges::count(placeholders, entry.name) > 0) return true;
  if (entry.name == "claims")
    return base::stamp_of(path.c_str()).size == 0 && entry.type == base::FileType::File;
  // A count of bytes, of which the highest is zero, as no text's is.
  if (entry.name == "size")
    return base::stamp_of(path.c_str()).size == sizeof(uint64_t) &&
           base::read_file(path).value_or("").ends_with('\0');
  const auto all = [&](const auto& is_ours) {
    return entry.type == base::FileType::Folder &&
           std::ranges::all_of(children(path), is_ours, &base::FolderEntry::name);
  };
  if (entry.name == "tmp")
    return all([&](const std::string& name) { return is_scratch(base::join(path, name)); });
  if (entry.name == "git" || entry.name == "trees")
    return all([](const std::string& name) { return base::Digest::from_hex(name).has_value(); });
  return (entry.name == "blobs" || entry.name == "results") && all([&](const std::string& shard) {
           return shard.size() == 2 && (children(base::join(path, shard)).empty() || has_entry(path));
         });
}

}  // namespace

void require_own(const std::string& folder) {
  if (is_marked(folder) ||
      (has_entry(base::join(folder, "blobs")) && has_entry(base::join(folder, "results"))))
    return;
  for (const base::FolderEntry& entry : children(folder)) {
    // Another Tenon may have begun to use it meanwhile.
    if (is_leftover(folder, entry) || is_marked(folder)) continue;
    throw base::Error(
        "ENV0008", fmt::format("'{}' is not Tenon's cache: it holds '{}'", folder, entry.name),
        fmt::format("set TENON_CACHE_DIR to a new or empty folder, such as {}", base::join(folder, "tenon")));
  }
}

void mark_as_own(const std::string& folder) {
  if (!is_marked(folder)) base::write_file(base::join(folder, mark_name), "");
}

bool is_scratch(const std::string& path) {
  // Longer than any date with its time. The name starts with a random number of 64 bits.
  constexpr size_t telling_digits = 15;
  const std::string_view name = base::basename(path);
  const size_t dash = name.find('-');
  if (dash == std::string_view::npos || dash != name.rfind('-') ||
      name.find_first_not_of("0123456789-") != std::string_view::npos)
    return false;
  return dash >= telling_digits || base::type_of(base::join(path, "began")) == base::FileType::File;
}

}  // namespace cache
