#include "rules/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "actions/paths.h"
#include "rules/manifest/parse.h"

namespace rules {
namespace {

std::vector<base::FolderEntry> folders_in(const std::string& path) {
  std::vector<base::FolderEntry> entries = base::list_folder(path).value_or(std::vector<base::FolderEntry>());
  std::erase_if(entries, [](const base::FolderEntry& entry) { return entry.type != base::FileType::Folder; });
  return entries;
}

constexpr std::string_view ignore_all = "*\n";

// Tenon keeps only links in its fixed folders. Any file there is the user's.
void remove_links(const std::string& path) {
  const base::FileType type = base::type_of(path);
  if (type == base::FileType::Link) base::remove_tree(path);
  if (type != base::FileType::Folder) return;
  for (const base::FolderEntry& entry : base::list_folder(path).value_or(std::vector<base::FolderEntry>()))
    remove_links(base::join(path, entry.name));
  rmdir(path.c_str());
}

}  // namespace

std::string find_root(const std::string& start) {
  const std::optional<std::string> real = base::real_path(start);
  if (!real || base::type_of(*real) != base::FileType::Folder) {
    throw base::Error("CLI0001", fmt::format("there is no folder '{}'", start),
                      "name the project's folder after -C");
  }
  for (std::string folder = *real;; folder = std::string(base::parent(folder))) {
    if (base::type_of(base::join(folder, manifest_name)) != base::FileType::Absent) return folder;
    if (folder == "/") break;
  }
  throw base::Error("CLI0001", fmt::format("there is no {} in '{}' or above it", manifest_name, *real),
                    "start a package here with `tenon init`, or name one with -C");
}

std::string output_folder(const std::string& profile, const actions::Target& target) {
  if (!is_valid_name(profile)) {
    throw base::Error("CLI0001", fmt::format("there is no profile '{}'", profile),
                      "use debug, release, or one of the manifest's");
  }
  return fmt::format("{}/{}/{}", actions::out_folder, profile, target.name());
}

std::vector<std::string> output_folders(const std::string& root) {
  std::vector<std::string> folders;
  for (const base::FolderEntry& profile : folders_in(base::join(root, actions::out_folder))) {
    const std::string above = base::join(actions::out_folder, profile.name);
    for (const base::FolderEntry& triple : folders_in(base::join(root, above))) {
      const auto named = [&](const actions::Target& target) {
        return triple.name.starts_with(target.triple);
      };
      std::string folder = base::join(above, triple.name);
      if (std::ranges::any_of(actions::targets, named) &&
          base::type_of(base::join(root, folder + "/.state")) == base::FileType::File)
        folders.push_back(std::move(folder));
    }
  }
  return folders;
}

Workspace::Workspace(std::string root, const std::function<void()>& waiting) : root_(std::move(root)) {
  const std::string path = in_out(".lock");
  // `clean` removes the file that others may be waiting on.
  do {
    lock_ = base::try_open(path, O_RDONLY);
    if (!lock_) lock_ = base::create_file(path, 0666);
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0) continue;
    if (errno != EWOULDBLOCK) base::throw_system_error("lock", path);
    waiting();
    if (TEMP_FAILURE_RETRY(flock(lock_.get(), LOCK_EX)) != 0) base::throw_system_error("lock", path);
  } while (base::stamp_of_fd(lock_.get()).inode != base::stamp_of(path.c_str()).inode);
}

std::string Workspace::in_out(std::string_view name) const {
  return base::join(base::join(root_, actions::out_folder), name);
}

std::string Workspace::staging() const { return in_out(".staging"); }

std::string Workspace::second_root() const { return in_out(".verify"); }

std::string Workspace::state_path(const std::string& output_folder) const {
  return base::join(root_, output_folder + "/.state");
}

void Workspace::prepare(const std::string& state_path) const {
  // It also marks its folder as Tenon's, for `clean`.
  if (base::type_of(state_path) == base::FileType::Absent) base::write_file(state_path, "");
  base::make_folders(base::join(root_, actions::output_folder));
  if (base::type_of(in_out(".gitignore")) == base::FileType::Absent)
    base::write_file(in_out(".gitignore"), ignore_all);
}

void Workspace::clean() const {
  const std::string link = base::join(root_, compile_commands_name);
  if (base::read_link(link) == base::join(actions::out_folder, compile_commands_name))
    base::remove_tree(link);
  for (const std::string_view folder : actions::fixed_folders) remove_links(base::join(root_, folder));
  base::remove_tree(
      base::join(root_, base::join(actions::output_folder, "unit.o")));  // of a command run by hand
  rmdir(base::join(root_, actions::output_folder).c_str());
  if (base::read_file(in_out(".gitignore")) == ignore_all) base::remove_tree(in_out(".gitignore"));
  for (const std::string& folder : output_folders(root_)) base::remove_tree(base::join(root_, folder));
  for (const base::FolderEntry& profile : folders_in(in_out(""))) rmdir(in_out(profile.name).c_str());
  for (const std::string_view name :
       {compile_commands_name, {".staging"}, {".verify"}, {".state"}, {".lock"}})
    base::remove_tree(in_out(name));
  rmdir(in_out("").c_str());
}

}  // namespace rules
