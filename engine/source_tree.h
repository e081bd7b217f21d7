// A tree that actions will see, opened so that the caller can look into it first. It shows exactly what
// their views will, and what is learnt from it goes to the state file.
#pragma once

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
  // The files that match, and links to anything but a folder, sorted by path. As in a shell, a wildcard
  // does not match a dot at the start of a name.
  std::vector<base::FolderEntry> glob(std::string_view pattern);

 private:
  const sandbox::Node& resolve(std::string_view path);
  void collect(const sandbox::Node& folder, const std::string& path, std::string_view pattern,
               std::vector<base::FolderEntry>& matches);

  Reads& reads_;
  sandbox::View view_;
};

}  // namespace engine
