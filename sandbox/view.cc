#include "sandbox/view.h"

#include <algorithm>
#include <cerrno>
#include <map>
#include <ranges>

#include "base/path.h"
#include "sandbox/out_mark.h"

namespace sandbox {

using base::FileType;
using Role = Node::Role;

namespace {

// Whether a mount lies at or below the path, or shows what is there.
bool is_taken(const Node& folder, std::string_view path) {
  const std::string_view name = base::pop_name(path);
  if (name.empty()) return true;
  const auto found = folder.children.find(name);
  return found == folder.children.end() ? folder.role != Role::Frame : is_taken(*found->second, path);
}

std::string path_in(const Layer& layer, const Node& node) {
  return base::join(layer.inner, *base::below(node.mount->path, node.path));
}

void read_layers(Node& node) {
  const std::vector<Layer>& layers = node.mount->layers;
  for (auto index = static_cast<uint32_t>(layers.size()); index-- > node.lowest_layer;) {
    const Layer& layer = layers[index];
    const cache::TreeEntry* entry = layer.tree->find(path_in(layer, node));
    if (entry == nullptr) continue;
    if (entry->type == FileType::Folder) {
      node.type = FileType::Folder;
      continue;
    }
    node.lowest_layer = index + 1;
    node.has_base = false;
    if (node.type == FileType::Folder) return;
    if (entry->type == FileType::Link) {
      node.target = real_target(*entry).value_or("");
      if (!node.target.empty()) node.type = FileType::Link;
      return;
    }
    const auto elsewhere = layer.sources.find(entry->path);
    node.type = FileType::File;
    node.executable = entry->executable;
    node.entry = entry;
    node.is_from_layer = true;
    node.is_blob = layer.checkout.empty() && elsewhere == layer.sources.end();
    node.source = node.is_blob             ? node.mount->store->blob_path(entry->digest)
                  : layer.checkout.empty() ? elsewhere->second
                                           : base::join(layer.checkout, entry->path);
    return;
  }
}

void make_folder_of_layers(Node& node) {
  if (node.type == FileType::Folder) return;
  node.type = FileType::Folder;
  node.has_base = false;
}

}  // namespace

std::string Node::absolute_path() const {
  return is_outside_work_folder() ? path : base::join(work_folder, path);
}

View::View(base::Snapshot& snapshot, std::vector<Mount> mounts)
    : snapshot_(snapshot), mounts_(std::move(mounts)) {
  root_ = &nodes_.emplace_back(Node{.path = "/", .type = FileType::Folder});
  root_->parent = root_;
  work_ = &add_frame(work_folder, Role::Frame, FileType::Folder);
  work_->path.clear();
  add_frame(output_folder, Role::Writable, FileType::Folder);
  add_frame(temp_folder, Role::Writable, FileType::Folder);
  add_frame("/proc", Role::Processes, FileType::Folder);
  for (const char* device : {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}) {
    add_frame(device, Role::Device, FileType::Other);
  }
  const auto add_link = [&](std::string_view path, std::string target) {
    add_frame(path, Role::Frame, FileType::Link).target = std::move(target);
  };
  add_link("/dev/fd", "/proc/self/fd");
  add_link("/dev/stdin", "/proc/self/fd/0");
  add_link("/dev/stdout", "/proc/self/fd/1");
  add_link("/dev/stderr", "/proc/self/fd/2");

  for (const Mount& mount : mounts_) {
    if (mount.kind == Mount::Kind::Inputs) {
      add_frame(mount.path, Role::Inputs, FileType::Folder);
      continue;
    }
    if (mount.kind == Mount::Kind::Link) {
      add_link(mount.path, mount.source);
      continue;
    }
    Node& node = add_frame(mount.path, Role::Mounted, FileType::Absent);
    node.mount = &mount;
    node.inner = mount.inner;
    node.source = mount.source;
    node.visibility = mount.visibility;
    read_source(node);
    if (node.is_staged()) make_folder_of_layers(node);
  }
  for (const std::string_view folder : system_temp_folders) {
    if (!is_taken(*root_, folder)) add_link(folder, base::join(work_folder, temp_folder));
  }
}

Node& View::add_child(const Node& folder, std::string_view name, Node node) {
  Node& added = nodes_.emplace_back(std::move(node));
  folder.children.emplace(name, &added);
  return added;
}

Node& View::add_frame(std::string_view path, Role role, FileType type) {
  Node* node = path.starts_with('/') ? root_ : work_;
  for (std::string_view name = base::pop_name(path); !name.empty(); name = base::pop_name(path)) {
    if (const auto found = node->children.find(name); found != node->children.end()) {
      node = found->second;
      continue;
    }
    Node& next = add_child(*node, name,
                           {.path = base::join(node->path, name), .parent = node, .type = FileType::Folder});
    node->fixed.push_back(&next);
    node = &next;
  }
  node->role = role;
  node->type = type;
  return *node;
}

void View::read_source(Node& node) {
  if (node.mount->kind == Mount::Kind::Tree) {
    node.entry = node.mount->tree->find(node.inner);
    if (node.inner.empty()) node.type = FileType::Folder;
    if (node.entry == nullptr) return;
    node.type = node.entry->type;
    node.executable = node.entry->executable;
    node.target = node.entry->target;
    return;
  }
  // The root of the machine is no listing, though its path ends with a slash.
  node.file_state = &snapshot_.look(node.source == "/" ? "/." : node.source);
  // Sockets and pipes would be ways out, and have no content to key.
  node.type = node.file_state->stamp.type == FileType::Other ? FileType::Absent : node.file_state->stamp.type;
  node.executable = node.file_state->stamp.executable;
  if (node.type == FileType::Link) node.target = base::read_link(node.source).value_or("");
}

bool View::is_marked(Node& folder) {
  const std::string& marker = folder.mount->filter->marker;
  if (marker.empty()) return false;
  if (folder.in(Mount::Kind::Tree))
    return folder.mount->tree->find(base::join(folder.inner, marker)) != nullptr;
  folder.marker = &snapshot_.look(base::join(folder.source, marker));
  // Only an empty folder gains this mark, so its absence needs no file state, which every later build would
  // check.
  const std::string mark = base::join(folder.source, out_mark);
  if (folder.marker->stamp.type == FileType::Absent && base::type_of(mark) != FileType::Absent)
    folder.marker = &snapshot_.look(mark);
  return folder.marker->stamp.type != FileType::Absent;
}

Node View::read_child(const Node& folder, std::string_view name) {
  Node node{.path = base::join(folder.path, name), .parent = &folder};
  if (folder.role != Role::Mounted) return node;
  node.role = Role::Mounted;
  node.mount = folder.mount;
  node.inner = base::join(folder.inner, name);
  node.source = base::join(folder.source, name);
  node.lowest_layer = folder.lowest_layer;
  node.has_base = folder.has_base;
  read_layers(node);
  if (!node.has_base) return node;
  const bool is_in_layers = std::exchange(node.type, FileType::Absent) == FileType::Folder;
  read_base(folder, node);
  if (is_in_layers) make_folder_of_layers(node);
  return node;
}

void View::read_base(const Node& folder, Node& node) {
  const Filter* filter = folder.mount->filter.get();
  // What is hidden by its name alone is not even looked at.
  if (filter != nullptr && filter->judge(node.inner, folder.visibility, true, false) == Visibility::Hidden) {
    node.visibility = Visibility::Hidden;
    return;
  }
  read_source(node);
  if (filter == nullptr || node.type == FileType::Absent) return;
  const bool is_folder = node.type == FileType::Folder;
  node.visibility = filter->judge(node.inner, folder.visibility, is_folder, is_folder && is_marked(node));
  if (node.visibility == Visibility::Hidden) node.type = FileType::Absent;
}

const Node& View::child(const Node& folder, std::string_view name, Lock& lock) {
  if (const auto found = folder.children.find(name); found != folder.children.end()) return *found->second;
  lock.unlock();
  Node node = read_child(folder, name);
  lock.lock();
  const auto found = folder.children.find(name);
  return found != folder.children.end() ? *found->second : add_child(folder, name, std::move(node));
}

const Node& View::child(const Node& folder, std::string_view name) {
  Lock lock(mutex_);
  return child(folder, name, lock);
}

const Node* View::find(std::string_view path) {
  Lock lock(mutex_);
  const Node* node = path.starts_with('/') ? &root() : work_;
  for (std::string_view name = base::pop_name(path); !name.empty(); name = base::pop_name(path)) {
    if (node->type != FileType::Folder || node->is_opaque() || name == "." || name == "..") return nullptr;
    node = &child(*node, name, lock);
  }
  return node;
}

Walk View::walk(std::string_view path, bool follow_last, std::vector<const Node*>& seen,
                bool stops_at_staged) {
  constexpr int most_links = 40;
  Lock lock(mutex_);
  const Node* node = path.starts_with('/') ? &root() : work_;
  std::string expanded;
  int links = 0;
  const auto end = [&](int error) {
    seen.push_back(node);
    return Walk{node, error, std::string(path)};
  };
  while (!node->is_opaque() && !(stops_at_staged && node->is_staged())) {
    if (node->type == FileType::Absent) return end(ENOENT);
    if (node->type != FileType::Folder && !path.empty()) return end(ENOTDIR);
    const std::string_view name = base::pop_name(path);
    if (name.empty()) break;
    if (name == ".") continue;
    if (name == "..") {
      seen.push_back(std::exchange(node, node->parent));
      continue;
    }
    node = &child(*node, name, lock);
    if (node->type != FileType::Link || (path.empty() && !follow_last)) continue;
    if (++links > most_links) return end(ELOOP);
    seen.push_back(node);
    expanded = node->target + std::string(path);
    path = expanded;
    node = path.starts_with('/') ? &root() : node->parent;
  }
  return end(0);
}

const std::vector<base::FolderEntry>& View::entries_on_disk(const Node& folder,
                                                            base::FileStates& file_states) {
  file_states.push_back(&snapshot_.look(folder.source == "/" ? "/" : folder.source + "/"));
  return snapshot_.entries(*file_states.back());
}

void View::add_layer_entries(const Node& folder, Listing& listing) {
  std::map<std::string, FileType> types;
  for (base::FolderEntry& entry : std::exchange(listing.entries, {}))
    types.emplace(std::move(entry.name), entry.type);
  for (const Layer& layer : folder.mount->layers | std::views::drop(folder.lowest_layer)) {
    for (const base::FolderEntry& entry : layer.tree->list(path_in(layer, folder)))
      types[entry.name] = child(folder, entry.name).type;
  }
  for (const auto& [name, type] : types) {
    if (type != FileType::Absent) listing.entries.push_back({name, type});
  }
}

Listing View::list(const Node& folder, base::FileStates& file_states) {
  Listing listing;
  if (folder.role == Role::Mounted && folder.has_base) {
    const Filter* filter = folder.mount->filter.get();
    for (const base::FolderEntry& entry : folder.in(Mount::Kind::Tree)
                                              ? folder.mount->tree->list(folder.inner)
                                              : entries_on_disk(folder, file_states)) {
      bool shown = entry.type != FileType::Other;
      if (filter != nullptr && entry.type == FileType::Folder) {
        const Node& node = child(folder, entry.name);
        if (node.marker != nullptr) file_states.push_back(node.marker);
        shown = node.role == Role::Mounted && node.visibility != Visibility::Hidden;
      } else if (filter != nullptr && shown) {
        const std::string inner = base::join(folder.inner, entry.name);
        shown = filter->judge(inner, folder.visibility, false, false) != Visibility::Hidden;
      }
      if (shown) listing.entries.push_back(entry);
      listing.whole = listing.whole && shown;
    }
  }
  if (folder.is_staged()) add_layer_entries(folder, listing);
  if (folder.fixed.empty()) return listing;
  listing.whole = false;
  for (const Node* node : folder.fixed) {
    const std::string name(base::basename(node->absolute_path()));
    std::erase_if(listing.entries, [&](const base::FolderEntry& entry) { return entry.name == name; });
    if (node->type != FileType::Absent) listing.entries.push_back({name, node->type});
  }
  std::ranges::sort(listing.entries, {}, &base::FolderEntry::name);
  return listing;
}

base::Digest View::digest(const Node& file) {
  return file.entry != nullptr ? file.entry->digest : snapshot_.digest(*file.file_state);
}

void View::add_file_states(const Node& node, base::FileStates& file_states) {
  for (const Node* at = &node; at->in(Mount::Kind::Local); at = at->parent) {
    if (at->file_state != nullptr) file_states.push_back(at->file_state);
    if (at->marker != nullptr) file_states.push_back(at->marker);
    if (at == at->parent) break;
  }
}

}  // namespace sandbox
