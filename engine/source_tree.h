// A tree that actions will see, opened so that the caller can look into it first. It shows exactly what
// their views will, and what is learnt from it goes to the state file.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/reads.h"
#include "sandbox/view.h"

namespace engine {

class SourceTree {
 public:
  // The mount's path is ignored.
  SourceTree(sandbox::Mount mount, Reads& reads);

  struct Found {
    base::FileType type = base::FileType::Absent;
    std::string path;  // with links resolved; where it is hidden, the name that hides it
    sandbox::Visibility visibility = sandbox::Visibility::Shown;
    bool escapes = false;  // through a link
  };

  Found find(std::string_view path);
  // Sorted by name, and empty if it is no folder.
  const std::vector<base::FolderEntry>& list(std::string_view folder);
  // The files that match, and links to anything but a folder, sorted by path. What is reached through a link
  // has the type of one. As in a shell, a wildcard does not match a dot at the start of a name. `**` follows
  // links to folders, but round no loop. With `Names::One` it finds no file that it has found already.
  // `unsearched` gets the folders that might hold more, and are unreadable or behind a link that leads out of
  // the tree or to a hidden name. A file that the caller will drop as `unwanted` does not count as found.
  enum class Names : uint8_t { One, All };
  using Unwanted = std::function<bool(const std::string& path)>;
  std::vector<base::FolderEntry> glob(std::string_view pattern,
                                      std::vector<std::string>* unsearched = nullptr,
                                      const Unwanted& unwanted = {}, Names names = Names::One);

 private:
  class Search;

  const sandbox::Node& resolve(std::string_view path);

  Reads& reads_;
  sandbox::View view_;
  base::TextMap<std::vector<base::FolderEntry>> listings_;
};

}  // namespace engine
