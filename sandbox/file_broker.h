// Changes to files that the observer makes for a step under Landlock: of mode, owner and times, which
// Landlock does not govern, and renames and links between folders, which its first version always refuses.
//
// Checking the path and letting the call go on would let the process change the path in between. So the
// broker opens the file, checks where that is, and makes the change itself.
#pragma once

#include <string>
#include <vector>

#include "sandbox/notifications.h"

namespace sandbox {

// A name in a folder that is open.
struct NameInFolder {
  base::Fd folder;
  std::string name;
};

class FileBroker {
 public:
  // Changes are allowed below these real folders.
  explicit FileBroker(std::vector<std::string> writable) : writable_(std::move(writable)) {}

  // Returns the call's `errno`, or 0.
  int set_attributes(const Tracee& tracee, const CallPath& path) const;
  // Leaves the call to the kernel unless both places are writable.
  Answer rename_or_link(const Tracee& tracee, const CallPath& from, const CallPath& to) const;

  // These give no descriptor, with `errno`, for what is not writable.
  base::Fd open(const std::string& path, bool follow) const;
  NameInFolder open_parent(const std::string& path) const;

 private:
  std::vector<std::string> writable_;
};

// The path by which this process reaches what it has open.
std::string link_to(const base::Fd& file);

}  // namespace sandbox
