#include "remote/program/input_tree.h"

#include "remote/program/messages.h"

namespace remote {
namespace {

Fault misplaced(const std::string& name) {
  return {Fault::Kind::Single, "the input '" + name + "' has no place of its own in the tree to be sent"};
}

// A map of strings sorts by bytes, which is the order that the protocol asks for.
void encode(InputFolder& folder) {
  reapi::Directory directory;
  for (const auto& [name, file] : folder.files) {
    if (folder.folders.contains(name)) throw misplaced(file->path);
    reapi::FileNode* node = directory.add_files();
    node->set_name(name);
    set_digest(node->mutable_digest(), file->blob);
    node->set_is_executable(file->executable);
  }
  for (const auto& [name, child] : folder.folders) {
    reapi::DirectoryNode* node = directory.add_directories();
    node->set_name(name);
    set_digest(node->mutable_digest(), child->message.blob);
  }
  folder.message = Upload::of_bytes(directory.SerializeAsString());
}

void encode_all(InputFolder& folder) {
  for (const auto& [name, child] : folder.folders) encode_all(*child);
  encode(folder);
}

void add_messages(const InputFolder& folder, std::vector<const Upload*>& uploads) {
  uploads.push_back(&folder.message);
  for (const auto& [name, child] : folder.folders) add_messages(*child, uploads);
}

InputFolder& make_folders(InputFolder& root, std::string_view path) {
  InputFolder* folder = &root;
  while (!path.empty()) {
    std::shared_ptr<InputFolder>& child = folder->folders[std::string(base::pop_name(path))];
    if (!child) child = std::make_shared<InputFolder>();
    folder = child.get();
  }
  return *folder;
}

void add_file(InputFolder& folder, const std::string& name, const RemoteFile& file) {
  const RemoteFile& kept = *folder.files.try_emplace(name, &file).first->second;
  if (kept.blob.digest != file.blob.digest) throw misplaced(file.path);
}

}  // namespace

const std::shared_ptr<InputFolder>& InputList::root() {
  const std::lock_guard lock(mutex_);
  if (root_) return root_;
  auto root = std::make_shared<InputFolder>();
  for (const RemoteFile& file : files_) {
    if (!is_plain_path(file.path)) throw misplaced(file.path);
    add_file(make_folders(*root, base::parent(file.path)), std::string(base::basename(file.path)), file);
  }
  encode_all(*root);
  for (const RemoteFile& file : files_) contents_.push_back(Upload::of_file(file));
  root_ = std::move(root);
  return root_;
}

void InputList::add_uploads(std::vector<const Upload*>& uploads) {
  add_messages(*root(), uploads);
  for (const Upload& content : contents_) uploads.push_back(&content);
}

std::shared_ptr<InputFolder> merge(const std::vector<std::shared_ptr<InputFolder>>& trees,
                                   std::vector<const Upload*>& made) {
  if (trees.size() == 1) return trees[0];
  auto merged = std::make_shared<InputFolder>();
  std::map<std::string, std::vector<std::shared_ptr<InputFolder>>> children;
  for (const auto& tree : trees) {
    for (const auto& [name, file] : tree->files) add_file(*merged, name, *file);
    for (const auto& [name, child] : tree->folders) children[name].push_back(child);
  }
  for (const auto& [name, namesakes] : children) merged->folders[name] = merge(namesakes, made);
  encode(*merged);
  made.push_back(&merged->message);
  return merged;
}

}  // namespace remote
