#include "project/repository.h"

#include "base/filesystem.h"
#include "base/path.h"
#include "base/text.h"

namespace project {
namespace {

std::string first_line(const std::string& path, engine::Reads& reads) {
  const std::string text = reads.text(path).value_or("");
  std::string_view rest = text;
  return std::string(base::pop_line(rest));
}

std::string from_folder(const std::string& folder, std::string_view path) {
  return base::normal_path(path.starts_with('/') ? std::string(path) : base::join(folder, path));
}

bool is_commit(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) &&
         text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

std::optional<Repository> find_repository(std::string folder, engine::Reads& reads) {
  constexpr std::string_view prefix = "gitdir: ";
  for (;; folder = std::string(base::parent(folder))) {
    Repository found{folder, base::join(folder, ".git")};
    // The folder's own times are left unread, since most of git's commands change them.
    if (base::type_of(found.folder) == base::FileType::File) {
      const std::string line = first_line(found.folder, reads);
      if (line.starts_with(prefix)) found.folder = from_folder(folder, line.substr(prefix.size()));
    }
    if (reads.type(base::join(found.folder, "HEAD")) == base::FileType::File) {
      found.common = from_folder(found.folder, first_line(base::join(found.folder, "commondir"), reads));
      return found;
    }
    if (folder == "/") return std::nullopt;
  }
}

std::string head_commit(const Repository& repository, engine::Reads& reads) {
  constexpr std::string_view prefix = "ref: ";
  std::string head = first_line(base::join(repository.folder, "HEAD"), reads);
  if (head.starts_with(prefix)) {
    const std::string branch = head.substr(prefix.size());
    head = first_line(base::join(repository.common, branch), reads);
    const std::string packed =
        head.empty() ? reads.text(base::join(repository.common, "packed-refs")).value_or("") : "";
    if (const size_t end = packed.find(" " + branch + "\n"); end != std::string::npos) {
      const size_t start = packed.rfind('\n', end) + 1;
      head = packed.substr(start, end - start);
    }
  }
  return is_commit(head) ? head : "";
}

// A hook's variables would lead git to another repository. Without optional locks it writes no index.
std::vector<std::string> git_in(const std::string& work_tree) {
  return {
      "env", "-u",     "GIT_DIR", "-u", "GIT_WORK_TREE", "-u", "GIT_INDEX_FILE", "git", "--no-optional-locks",
      "-C",  work_tree};
}

}  // namespace project
