#include "project/sources/distdir.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

#include "actions/pack/pack.h"
#include "base/diagnostic.h"
#include "base/path.h"

namespace project {
namespace {

bool is_named_as_archive(const std::string& path) {
  constexpr std::string_view endings[] = {".tar", ".gz",   ".tgz", ".xz", ".txz",
                                          ".bz2", ".tbz2", ".zst", ".zip"};
  return std::ranges::find(endings, base::extension(path)) != std::end(endings);
}

}  // namespace

std::vector<std::string> fill_distdir(const std::string& folder, const std::vector<SourceArchive>& archives) {
  constexpr size_t short_hash = 12;
  base::make_folders(folder);
  std::vector<std::string> names;
  for (const SourceArchive& archive : archives) {
    std::string name = archive.hash ? archive.name : archive.name + ".tar.gz";
    const auto holds_another = [&] {
      const std::string path = base::join(folder, name);
      return base::type_of(path) != base::FileType::Absent &&
             base::Digest::of(base::MappedFile(path).bytes()) != archive.hash;
    };
    // Many archives are called v1.0.tar.gz.
    if (archive.hash && holds_another()) name = archive.hash->hex().substr(0, short_hash) + "-" + name;
    if (std::ranges::count(names, name) > 0) continue;
    const std::string path = base::join(folder, names.emplace_back(name));
    if (!archive.hash) {
      actions::pack(archive.path, archive.name, path, actions::earliest_archive_time);
    } else if (base::type_of(path) == base::FileType::Absent || holds_another()) {
      base::PendingFile copy(folder, 0666);
      base::copy_data(base::open_file(archive.path, O_RDONLY).get(), copy.fd(), path);
      copy.commit(path);
    }
  }
  return names;
}

std::string Distdir::folder() const {
  const std::string named = option_.empty() ? reads_.variable("TENON_DISTDIR").value_or("") : option_;
  if (named.empty()) return {};
  const std::string folder = named.starts_with('/')
                                 ? named
                                 : base::join(reads_.variable(engine::folder_variable).value_or(""), named);
  if (reads_.stamp(folder).type == base::FileType::Folder) return folder;
  throw base::Error(
      "CLI0001", fmt::format("there is no folder '{}'", named),
      fmt::format("name a folder of archives in {}", option_.empty() ? "TENON_DISTDIR" : "--distdir"));
}

std::vector<std::string> Distdir::files() const {
  const std::string from = folder();
  std::vector<std::string> paths;
  if (from.empty()) return paths;
  for (const base::FolderEntry& entry : reads_.list(from)) {
    if (entry.type != base::FileType::Folder) paths.push_back(base::join(from, entry.name));
  }
  return paths;
}

std::optional<std::string> Distdir::with_hash(const base::Digest& hash, std::string_view url) const {
  std::vector<std::string> paths = files();
  std::ranges::partition(
      paths, [&](const std::string& path) { return base::basename(path) == base::basename(url); });
  for (const std::string& path : paths) {
    std::optional<std::string> real = reads_.real_path(path);
    if (!real) continue;
    const base::FileState& file = reads_.snapshot().look(*real);
    if (file.stamp.type == base::FileType::File && reads_.snapshot().digest(file) == hash) return real;
  }
  return std::nullopt;
}

std::optional<std::string> Distdir::named_as(std::string_view url) const {
  for (const std::string& path : files()) {
    if (base::basename(path) == base::basename(url)) return path;
  }
  return std::nullopt;
}

std::optional<std::string> Distdir::of_commit(const std::string& commit) const {
  std::vector<std::string> paths = files();
  std::erase_if(paths,
                [&](const std::string& path) { return !base::contains(base::basename(path), commit); });
  if (paths.empty()) return std::nullopt;
  // A checksum or a signature may lie beside the archive.
  const auto archive = std::ranges::find_if(paths, is_named_as_archive);
  return reads_.real_path(archive != paths.end() ? *archive : paths.front());
}

}  // namespace project
