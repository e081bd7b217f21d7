// Puts the files of staged mounts on disk as one command asks for them, and finds what the command changed.
//
// A staged mount starts as an empty folder of the slot. Before a trapped call goes on, the observer has each
// name on its path put there, once. From then on the disk is the truth about that name. So a command may
// write anywhere in a mount of any size, pays only for what it touches, and works alike under every back end.
//
// A file that is only looked at is a sparse one of the right size, until something needs its content. The
// command may be changing these folders meanwhile, so nothing here follows a link in them.
#pragma once

#include <map>
#include <string>

#include "sandbox/command.h"

namespace sandbox {

class Staging {
 public:
  enum class Need : uint8_t { Attributes, Content, Change };

  // `stage` is the work folder on disk. With `may_link`, blobs in read-only mounts are hard links.
  // CMake does not copy a file over one of the same time, which `has_distinct_times` prevents. It is not for
  // a command that may run make, which would then find files out of date.
  Staging(View& view, std::string stage, bool may_link, bool has_distinct_times)
      : view_(view), stage_(std::move(stage)), may_link_(may_link), has_distinct_times_(has_distinct_times) {}

  // The node's folder has been put. A source that is not as the view says is noted in `observation`.
  void put(const Node& node, Need need, Observation& observation);
  // For a command that nothing observes.
  void put_all(Observation& observation);

  // These are for when the command has ended.
  bool exists(const std::string& path) const;
  // Moves what is new or changed in the writable mounts into a layer, by paths from the work folder.
  void take_changes(const std::string& layer);

 private:
  struct Entry {
    const Node* node = nullptr;
    Need need = Need::Attributes;
    base::Stamp stamp;  // of a file
  };

  base::Fd open_folder(const Node& folder) const;
  void put_below(const Node& folder, Observation& observation);
  void put_file(int folder, Entry& entry, bool is_new, Observation& observation);
  bool is_unchanged(const Entry& entry, base::FileType type, const std::string& on_disk);
  void take_changes_in(const std::string& folder, const std::string& layer);

  View& view_;
  std::string stage_;
  bool may_link_;
  bool has_distinct_times_;
  std::map<std::string, Entry, std::less<>> entries_;  // by path
};

// Checks a file of a tree's checkout against its tree, and has its stamp checked after the command.
void confirm_checkout(View& view, const Node& file, Observation& observation);

}  // namespace sandbox
