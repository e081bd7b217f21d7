#include "actions/fetch/program/checkout.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "actions/fetch/program/download.h"
#include "actions/fetch/program/git_source.h"
#include "actions/fetch/program/one_line.h"
#include "actions/fetch/program/submodules.h"
#include "base/path.h"
#include "base/text.h"
#include "cache/tree.h"

namespace actions {
namespace {

using Kind = GitEntry::Kind;

// The first three limits are the same as for an archive.
constexpr uint64_t most_entries = 2'000'000;
constexpr uint64_t most_bytes = uint64_t{32} << 30;
constexpr size_t longest_name = 2048;
constexpr int deepest_submodule = 8;
constexpr size_t most_submodules = 1000;

[[noreturn]] void refuse(const std::string& message,
                         const std::string& help = "use a revision that holds only sources") {
  throw base::Error("PKG0013", message, help);
}

struct Size {
  uint64_t entries = 0;
  uint64_t bytes = 0;

  void add(const Size& other) {
    if (other.entries > most_entries - entries)
      refuse(fmt::format("the commit has more than {} entries", most_entries));
    if (other.bytes > most_bytes - bytes)
      refuse(fmt::format("the commit holds more than {} GiB", most_bytes >> 30));
    entries += other.entries;
    bytes += other.bytes;
  }
};

// A few objects can name each other so often that they make billions of files. Measuring each once
// refuses those before a file is written.
Size measure(const Repository& repository, const ObjectId& tree, size_t depth, base::TextMap<Size>& known) {
  if (const auto found = known.find(tree); found != known.end()) return found->second;
  if (depth > longest_name / 2)
    refuse(fmt::format("the commit has a name of more than {} bytes", longest_name));
  Size size;
  for (const GitEntry& entry : repository.list(tree)) {
    const bool is_blob = entry.kind != Kind::Folder && entry.kind != Kind::Submodule;
    size.add({1, is_blob ? repository.size_of(entry.id) : 0});
    if (entry.kind == Kind::Folder) size.add(measure(repository, entry.id, depth + 1, known));
  }
  return known[tree] = size;
}

// One repository's share of the tree. Paths are from the top of the whole tree.
class Part {
 public:
  struct Submodule {
    std::string path;
    ObjectId commit;
  };

  Part(std::string folder, std::string top) : folder_(std::move(folder)), top_(std::move(top)) {}

  void write(const Repository& repository, const ObjectId& tree, const std::string& inner) {
    for (const GitEntry& entry : repository.list(tree)) {
      const std::string path = inner.empty() ? entry.name : inner + "/" + entry.name;
      if (entry.name.empty() || entry.name == "." || entry.name == ".." || base::contains(entry.name, "/") ||
          base::lower_case(entry.name) == ".git") {
        refuse("the entry '" + one_line(path) + "' has a name that no checkout may hold");
      }
      if (path.size() > longest_name || entry.name.size() > 255)
        refuse("the entry '" + one_line(path) + "' has too long a name");
      // With each name once in its folder, nothing is ever written through a link.
      if (base::type_of(base::join(folder_, path)) != base::FileType::Absent) {
        refuse("the commit has two entries named '" + one_line(path) + "'");
      }
      write_entry(repository, entry, path);
    }
  }

  std::vector<Submodule> submodules;
  std::vector<cache::TreeEntry> links;
  std::string gitmodules;

 private:
  void write_entry(const Repository& repository, const GitEntry& entry, const std::string& path) {
    const std::string disk = base::join(folder_, path);
    if (entry.kind == Kind::Folder || entry.kind == Kind::Submodule) {
      base::make_folders(disk);
      if (entry.kind == Kind::Folder) return write(repository, entry.id, path);
      return submodules.push_back({path, entry.id});
    }
    repository.read(entry.id, [&](std::string_view content) {
      if (entry.kind == Kind::Link) return write_link(std::string(content), path);
      if (is_lfs_pointer(content)) {
        refuse("'" + one_line(path) + "' is a Git LFS pointer, not the file itself",
               "Tenon does not fetch from Git LFS; use a release archive that holds the file, through `url`");
      }
      const base::Fd file =
          base::try_open(disk, O_WRONLY | O_CREAT | O_EXCL, entry.kind == Kind::Program ? 0555 : 0444);
      if (!file) base::throw_system_error("write", path);
      base::write_all(file.get(), content, path);
      if (entry.name == ".gitmodules" && base::parent(path) == top_) gitmodules = content;
    });
  }

  void write_link(const std::string& target, const std::string& path) {
    if (target.empty() || target.size() > longest_name || target.find('\0') != std::string::npos)
      refuse("the entry '" + one_line(path) + "' is a link to no possible name");
    if (symlink(target.c_str(), base::join(folder_, path).c_str()) != 0)
      base::throw_system_error("write", path);
    links.push_back({.path = path, .type = base::FileType::Link, .target = target});
  }

  std::string folder_;
  std::string top_;
};

class Checkout {
 public:
  Checkout(const FetchSettings& settings, const SubmoduleChoice& choice, std::string folder)
      : settings_(settings), choice_(choice), folder_(std::move(folder)) {}

  void add(const std::string& url, const ObjectId& commit, const std::string& top, int depth) {
    Part part(folder_, top);
    const Url owner = write_part(url, commit, top, part);
    base::append(links_, part.links);
    for (const Part::Submodule& submodule : part.submodules) submodules_.push_back(submodule.path);
    if (submodules_.size() > most_submodules)
      refuse(fmt::format("the commit has more than {} submodules", most_submodules));
    for (const auto& [path, recorded] : part.submodules) {
      if (!choice_.allows(path)) continue;
      try {
        if (depth == deepest_submodule)
          refuse(fmt::format("submodules nest more than {} deep", deepest_submodule));
        if (const auto from = submodule_url(part.gitmodules, std::string(*base::below(top, path)), owner,
                                            choice_.names(path)))
          add(*from, recorded, path, depth + 1);
      } catch (const base::Error& error) {
        base::Diagnostic diagnostic = error.diagnostic();
        if (diagnostic.message.starts_with("submodule '")) throw;
        diagnostic.message.insert(0, "submodule '" + one_line(path) + "': ");
        diagnostic.notes.emplace_back(
            "to do without it, give the source `submodules = false`, or list those that you need, as in "
            "`submodules = [\"PATH\"]`; `tenon add` takes --no-submodules and --submodule PATH");
        throw base::Error(diagnostic);
      }
    }
  }

  void check() const {
    choice_.check(submodules_);
    const cache::Tree tree(links_);
    if (const cache::TreeEntry* link = tree.escaping_link()) {
      refuse(fmt::format("the entry '{}' is a link to '{}', outside the tree", one_line(link->path),
                         one_line(link->target)));
    }
  }

 private:
  // The repository's lock ends here, before a submodule's is taken: holding two could deadlock.
  Url write_part(const std::string& url, const ObjectId& commit, const std::string& top, Part& part) {
    GitSource source(settings_, url);
    source.with_commit(commit, top.empty() ? settings_.ref : "",
                       [&](const Repository& repository, const ObjectId& root) {
                         base::TextMap<Size> known;
                         Size total = size_;
                         total.add(measure(repository, root, 0, known));
                         part = Part(folder_, top);
                         base::make_folders(base::join(folder_, top));
                         base::empty_folder(base::join(folder_, top));
                         part.write(repository, root, top);
                         size_ = total;
                       });
    return source.url();
  }

  const FetchSettings& settings_;
  const SubmoduleChoice& choice_;
  std::string folder_;
  Size size_;
  std::vector<std::string> submodules_;
  std::vector<cache::TreeEntry> links_;
};

}  // namespace

void check_out(const FetchSettings& settings, const std::string& url, const ObjectId& commit,
               const SubmoduleChoice& choice, const std::string& folder) {
  try {
    Checkout checkout(settings, choice, folder);
    checkout.add(url, commit, "", 0);
    checkout.check();
  } catch (const base::Error&) {
    base::remove_tree(folder);
    throw;
  }
}

}  // namespace actions
