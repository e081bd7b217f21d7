#include "sandbox/layout.h"

#include <atomic>

#include "base/diagnostic.h"
#include "base/path.h"

namespace sandbox {
namespace {

using base::FileType;
using Kind = Placement::Kind;

// Adds the placements for a node, and says whether one placement of its source was enough.
bool place(View& view, const Node& node, std::string_view start, std::vector<Placement>& placements);

bool place_folder(View& view, const Node& folder, std::string_view start,
                  std::vector<Placement>& placements) {
  const size_t first = placements.size();
  const bool plain = folder.role == Node::Role::Mounted && folder.mount->filter == nullptr;
  // Without a sandbox the whole machine is mounted, and only the work folder has to be made.
  if (plain && folder.path == "/") return place(view, view.work(), start, placements);
  const bool entered = !start.empty() && base::below(folder.path, start).has_value();
  if (!plain || !folder.fixed.empty() || entered) {
    placements.push_back({Kind::Folder, folder.absolute_path()});
    base::FileStates unused;
    const Listing listing = view.list(folder, unused);
    bool whole = listing.whole && !entered && folder.role == Node::Role::Mounted;
    for (const base::FolderEntry& entry : listing.entries) {
      if (entry.type == FileType::Folder)
        whole = place(view, view.child(folder, entry.name), start, placements) && whole;
    }
    if (!whole) {
      // The kernel allows 100,000 mounts.
      constexpr size_t most_placements = 75000;
      if (placements.size() + listing.entries.size() > most_placements) {
        throw base::Error("ENV0003",
                          "'" + folder.source + "' has too many entries beside a name that steps may not see",
                          "remove its dot files, or leave the folder out with `exclude` under [package]");
      }
      for (const base::FolderEntry& entry : listing.entries) {
        if (entry.type != FileType::Folder) place(view, view.child(folder, entry.name), start, placements);
      }
      return false;
    }
    placements.resize(first);
  }
  placements.push_back({Kind::ReadFolder, folder.absolute_path(), folder.source});
  return true;
}

bool place(View& view, const Node& node, std::string_view start, std::vector<Placement>& placements) {
  const auto add = [&](Kind kind, const std::string& source) {
    placements.push_back({kind, node.absolute_path(), source});
  };
  switch (node.role) {
    case Node::Role::Device:
      add(Kind::Device, node.path);
      return false;
    case Node::Role::Writable:
      add(Kind::Writable, "");
      return false;
    case Node::Role::Inputs:
      add(Kind::Inputs, "");
      return false;
    case Node::Role::Processes:
      add(Kind::Processes, "");
      return false;
    default:
      break;
  }
  if (node.is_staged()) {
    add(node.mount->staged == Mount::Staged::Writable ? Kind::Writable : Kind::Inputs, "");
    return false;
  }
  if (node.type == FileType::Folder) return place_folder(view, node, start, placements);
  if (node.type == FileType::File) add(Kind::ReadFile, node.source);
  if (node.type == FileType::Link) add(Kind::Link, node.target);
  return node.type != FileType::Absent;
}

}  // namespace

Layout lay_out(View& view, std::string_view start) {
  static std::atomic<uint64_t> next_id = 1;
  Layout layout{.id = next_id++};
  place(view, view.root(), start, layout.placements);
  return layout;
}

}  // namespace sandbox
