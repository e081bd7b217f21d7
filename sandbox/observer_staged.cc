// The observer's way through a staged mount. See sandbox/staging.h.
#include <fcntl.h>

#include <cerrno>

#include "base/path.h"
#include "sandbox/observer.h"

namespace sandbox {

using base::FileType;
using Need = Staging::Need;
using Use = Call::Use;

void Observer::add_needs(const Call& call, uint64_t open_flags, Access& how) {
  switch (call.number) {
    case SYS_rename:
    case SYS_renameat:
    case SYS_renameat2:
      // A folder takes all that it holds along, and the two may be exchanged.
      how.reach = Reach::Subtree;
      [[fallthrough]];
    case SYS_link:
    case SYS_linkat:
    case SYS_creat:
    case SYS_truncate:
      how.need = Need::Change;
      return;
    case SYS_rmdir:
    case SYS_unlinkat:
    case SYS_getdents:
    case SYS_getdents64:
      how.reach = Reach::Entries;
      break;
    default:
      break;
  }
  const bool writes = (open_flags & O_ACCMODE) != O_RDONLY || (open_flags & O_TRUNC) != 0;
  how.need = writes || call.sets_attributes()                    ? Need::Change
             : call.use == Use::Open || call.use == Use::Execute ? Need::Content
                                                                 : Need::Attributes;
}

void Observer::stage(const Node& node, Need need, Reach reach) {
  record(node, need);
  staging_.put(node, need, observation_);
  if (node.type != FileType::Folder || reach == Reach::Name) return;
  const bool is_new = confirmed_.insert(&node).second;
  if (is_new) observation_.listed.push_back(&node);
  if (!is_new && reach == Reach::Entries) return;
  for (const base::FolderEntry& entry : view_.list(node, observation_.listings).entries) {
    const Node& child = view_.child(node, entry.name);
    // The two were looked at at different times. The key would have the entry, and the stage would not.
    if (child.type != entry.type) {
      record(child, Need::Content);
      observation_.contradicts_view = true;
    }
    if (reach == Reach::Subtree) {
      stage(child, need, reach);
    } else {
      staging_.put(child, Need::Attributes, observation_);
    }
  }
}

Answer Observer::enter_staged(const Tracee& tracee, const Walk& walk, const Access& how, int depth) {
  std::string place = walk.node->path;
  const Node* node = walk.node;  // null below what the view has as a folder
  std::string_view rest = walk.rest;
  if (rest.find_first_not_of("/.") == std::string_view::npos && !base::contains(rest, ".."))
    stage(*node, how.need, how.reach);
  for (std::string_view name = base::pop_name(rest); !name.empty(); name = base::pop_name(rest)) {
    if (name == "..")
      return access(tracee, base::join(base::parent(place), "." + std::string(rest)), how, depth + 1);
    const bool is_last = rest.find_first_not_of('/') == std::string_view::npos;
    const std::string folder = place;
    if (name != ".") {
      place = base::join(place, name);
      node = node != nullptr && node->type == FileType::Folder ? &view_.child(*node, name) : nullptr;
    }
    if (node != nullptr)
      stage(*node, is_last ? how.need : Need::Attributes, is_last ? how.reach : Reach::Name);
    const std::string on_disk = base::join(stage_, place);
    const FileType type = base::type_of(on_disk);
    if (is_last) staged_place_ = on_disk;
    if (type == FileType::Absent) return is_last && how.creates ? Answer() : ENOENT;
    if (type == FileType::Link && (!rest.empty() || how.follow)) {
      staged_place_.clear();
      return follow_link(tracee, folder, base::read_link(on_disk).value_or("") + std::string(rest), how,
                         depth);
    }
    if (type != FileType::Folder && !rest.empty()) return ENOTDIR;
  }
  if (how.use == Use::Execute) execute(tracee, base::join(stage_, place), depth);
  return std::nullopt;
}

}  // namespace sandbox
