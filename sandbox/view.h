// The file system as an action sees it: trees mounted at fixed places, and nothing else.
//
// A view answers "what is at this path?" from the build's snapshot and from tree objects, and gives each
// path the same answer for as long as it lives. Back ends show exactly this, the observer resolves paths
// in it, and keys are computed from it.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "base/snapshot.h"
#include "base/text.h"
#include "cache/store.h"
#include "sandbox/filter.h"
#include "sandbox/layers.h"

namespace sandbox {

// Commands start in the work folder, and relative paths in a view are below it.
inline constexpr std::string_view work_folder = "/tenon";
// The two folders that every action may write. Both start empty.
inline constexpr std::string_view output_folder = "out/new";
inline constexpr std::string_view temp_folder = "out/tmp";
// The machine's folders for temporary files. For an action, each leads to `temp_folder`.
inline constexpr std::array<std::string_view, 2> system_temp_folders{"/tmp", "/dev/shm"};

struct Mount {
  enum class Kind : uint8_t {
    Local,   // files of this machine, which may change
    Sealed,  // files of this machine that are known by other means, and never checked
    Tree,    // a tree object, whose checkout is the source
    Inputs,  // a folder that holds each action's exact inputs
    Link,    // a link, whose target is the source
  };

  Kind kind = Kind::Local;
  std::string path;
  std::string source;  // the file or folder on disk that appears at `path`
  std::string inner;   // where the source lies below the root of the filter or tree
  std::shared_ptr<const Filter> filter;
  Visibility visibility = Visibility::Shown;  // of the source itself
  std::shared_ptr<const cache::Tree> tree;

  // A mount with layers, or one that may be written, is staged; see sandbox/staging.h.
  enum class Staged : uint8_t { No, ReadOnly, Writable };
  Staged staged = Staged::No;
  std::vector<Layer> layers;      // the lowest first
  cache::Store* store = nullptr;  // of their blobs
};

struct Node {
  enum class Role : uint8_t {
    Frame,    // follows from where the mounts are, whatever they hold
    Mounted,  // in a mount, found or not
    Device,
    // Below these the view knows nothing:
    Writable,
    Inputs,
    Processes,
  };

  std::string path;  // relative in the work folder, absolute outside it
  const Node* parent = nullptr;
  Role role = Role::Frame;
  base::FileType type = base::FileType::Absent;
  bool executable = false;
  std::string target;  // of a link

  const Mount* mount = nullptr;
  std::string inner;
  std::string source;
  Visibility visibility = Visibility::Shown;
  const base::FileState* file_state = nullptr;
  const base::FileState* marker = nullptr;
  const cache::TreeEntry* entry = nullptr;

  // What lies below a layer's file or removal no longer counts, here and in all that a folder holds.
  uint32_t lowest_layer = 0;
  bool has_base = true;
  bool is_from_layer = false;
  bool is_blob = false;

  std::vector<const Node*> fixed;         // children that are, or lead to, mounts
  mutable base::TextMap<Node*> children;  // under the view's lock

  bool is_opaque() const { return role >= Role::Writable; }
  bool in(Mount::Kind kind) const { return role == Role::Mounted && mount->kind == kind; }
  bool is_staged() const { return role == Role::Mounted && mount->staged != Mount::Staged::No; }
  bool is_outside_work_folder() const { return path.starts_with('/'); }
  std::string absolute_path() const;
  // Of a file.
  uint64_t size() const { return entry != nullptr ? entry->size : file_state->stamp.size; }
};

struct Walk {
  const Node* node = nullptr;  // where it ended
  int error = 0;               // as the kernel would give
  std::string rest;            // what was not walked, below an opaque or absent node
};

struct Listing {
  std::vector<base::FolderEntry> entries;  // sorted by name
  bool whole = true;                       // nothing on disk is left out, and nothing added
};

// Safe for several threads. The lock guards only which nodes exist: a new node is read from disk without it,
// and does not change once it is in the view. If two threads read one name, the first to finish decides.
class View {
 public:
  // A mount lies below another only at a name that the other hides.
  View(base::Snapshot& snapshot, std::vector<Mount> mounts);

  base::Snapshot& snapshot() const { return snapshot_; }
  const std::vector<Mount>& mounts() const { return mounts_; }
  // Whether it has files of this machine at their own paths.
  bool shows_machine() const {
    return std::ranges::any_of(mounts(), [](const Mount& mount) {
      return mount.kind == Mount::Kind::Local && mount.path.starts_with('/');
    });
  }
  const Node& root() const { return *root_; }
  const Node& work() const { return *work_; }

  // Resolves a path as the kernel would. `seen` gets every node that decided the outcome, beyond the
  // folders above them.
  // With `stops_at_staged`, a staged mount counts as opaque.
  Walk walk(std::string_view path, bool follow_last, std::vector<const Node*>& seen,
            bool stops_at_staged = false);
  // Follows no link. Null when something above the path is no folder.
  const Node* find(std::string_view path);
  const Node& child(const Node& folder, std::string_view name);

  // `file_states` gets what the listing rests on.
  Listing list(const Node& folder, base::FileStates& file_states);
  // Of a regular file in a Local or Tree mount.
  base::Digest digest(const Node& file);
  // Adds what must stay as it is for the node to stay as it is.
  static void add_file_states(const Node& node, base::FileStates& file_states);

 private:
  using Lock = std::unique_lock<std::mutex>;

  Node& add_child(const Node& folder, std::string_view name, Node node);
  Node& add_frame(std::string_view path, Node::Role role, base::FileType type);
  // Releases the lock while it reads a name that is not yet known.
  const Node& child(const Node& folder, std::string_view name, Lock& lock);
  Node read_child(const Node& folder, std::string_view name);
  void read_source(Node& node);
  void read_base(const Node& folder, Node& node);
  void add_layer_entries(const Node& folder, Listing& listing);
  bool is_marked(Node& folder);
  const std::vector<base::FolderEntry>& entries_on_disk(const Node& folder, base::FileStates& file_states);

  base::Snapshot& snapshot_;
  std::vector<Mount> mounts_;
  std::mutex mutex_;
  std::deque<Node> nodes_;
  Node* root_ = nullptr;
  Node* work_ = nullptr;
};

}  // namespace sandbox
