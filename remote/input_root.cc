#include "remote/input_root.h"

#include <fcntl.h>

#include "base/bytes.h"
#include "base/filesystem.h"
#include "base/glob.h"
#include "base/path.h"
#include "remote/git_ignored.h"

namespace remote {
namespace {

using base::FileType;

// One entry of the record that `pack_sealed` keeps in the store. A file is its path, an empty text, its
// digest, its size and whether it is executable. A link is its path and its target. A folder has no entry.
void describe_entry(const std::string& top, const std::string& inner, base::Writer& writer) {
  const std::string path = base::join(top, inner);
  const base::Stamp stamp = base::stamp_of(path.c_str());
  if (stamp.type == FileType::File) {
    writer.text(inner)
        .text("")
        .digest(base::Digest::of_file(base::open_file(path, O_RDONLY).get(), path))
        .number(stamp.size)
        .flag(stamp.executable);
  } else if (stamp.type == FileType::Link) {
    writer.text(inner).text(base::read_link(path).value_or("."));
  }
}

// In the order of their paths, so that every machine writes the same bytes.
void describe(const std::string& top, const std::string& inner, base::Writer& writer) {
  std::set<std::string> paths{inner};
  if (const std::string start = base::join(top, inner); base::type_of(start) == FileType::Folder) {
    base::walk_folder(
        start, [&](const std::string& path, FileType /*type*/) { paths.insert(base::join(inner, path)); });
  }
  for (const std::string& path : paths) describe_entry(top, path, writer);
}

}  // namespace

std::string InputRootBuilder::refusal_for(const sandbox::Node& file) {
  const sandbox::Mount& mount = *file.mount;
  const auto names_it = [&](const std::string& pattern) { return base::path_matches(pattern, file.inner); };
  if (file.visibility == sandbox::Visibility::Included ||
      (mount.filter && std::ranges::any_of(mount.filter->named, names_it)))
    return {};
  if (base::contains("/" + file.inner + "/", "/.git/"))
    return "it sees the repository in '" + mount.source + "'";
  // git says nothing of a submodule's files from outside it.
  std::string top(base::parent(file.source));
  const auto has_repository = [&] { return base::type_of(base::join(top, ".git")) != FileType::Absent; };
  while (top.size() > mount.source.size() && !has_repository()) top = std::string(base::parent(top));
  // A tree is named as a whole, so only a repository of its own has a say.
  if (!mount.filter && !has_repository()) return {};
  const std::lock_guard lock(mutex_);
  const auto [known, added] = ignored_.try_emplace(top);
  if (added) known->second = ignored_by_git(top);
  if (!known->second) return "git cannot say what it ignores in '" + top + "'";
  for (std::string_view path = base::below(top, file.source).value_or(""); !path.empty();
       path = base::parent(path)) {
    if (known->second->contains(path))
      return "it sees '" + file.path + "', which git ignores and the manifest does not name";
  }
  return {};
}

void InputRootBuilder::add(sandbox::View& view, const sandbox::Node& node, std::vector<RemoteFile>& files,
                           InputRoot& input_root) {
  if (node.is_opaque() || node.in(sandbox::Mount::Kind::Sealed) || !input_root.refusal.empty()) return;
  sandbox::View::add_file_states(node, input_root.file_states);
  if (node.type == FileType::Link) input_root.links.emplace_back(node.path, node.target);
  if (node.type == FileType::File) {
    if (node.entry == nullptr) input_root.refusal = refusal_for(node);
    files.push_back({node.path, {view.digest(node), node.size()}, node.executable, node.source});
  }
  if (node.type != FileType::Folder) return;
  const sandbox::Listing listing = view.list(node, input_root.file_states);
  if (listing.entries.empty()) input_root.folders.push_back(node.path);
  for (const base::FolderEntry& entry : listing.entries)
    add(view, view.child(node, entry.name), files, input_root);
}

InputRoot InputRootBuilder::pack(sandbox::View& view) {
  InputRoot input_root;
  std::vector<RemoteFile> files;
  add(view, view.work(), files, input_root);
  input_root.files = std::make_shared<const std::vector<RemoteFile>>(std::move(files));
  // A file was sent by its digest, and matters only if it was read.
  std::erase_if(input_root.file_states,
                [](const base::FileState* file_state) { return file_state->stamp.type == FileType::File; });
  std::ranges::sort(input_root.file_states);
  input_root.file_states.erase(std::ranges::unique(input_root.file_states).begin(),
                               input_root.file_states.end());
  return input_root;
}

const InputRoot& InputRootBuilder::pack_sealed(const sandbox::Mount& mount, const std::string& identity,
                                               const std::string& inner) {
  const std::lock_guard lock(mutex_);
  InputRoot& input_root = sealed_[base::join(mount.path, inner)];
  if (input_root.files) return input_root;
  const base::Digest key =
      base::Digest::of(base::Writer().text("sealed files 1").text(identity).text(inner).bytes());
  std::optional<std::string> list = store_.read_record(key);
  if (!list) {
    base::Writer writer;
    describe(mount.source, inner, writer);
    store_.put_record(key, list.emplace(writer.bytes()));
  }
  std::vector<RemoteFile> files;
  for (base::Reader reader(*list); !reader.at_end();) {
    const std::string_view path = reader.text();
    if (const std::string_view target = reader.text(); !target.empty()) {
      input_root.links.emplace_back(base::join(mount.path, path), target);
    } else {
      files.push_back({base::join(mount.path, path),
                       {reader.digest(), reader.number()},
                       reader.flag(),
                       base::join(mount.source, path)});
    }
  }
  input_root.files = std::make_shared<const std::vector<RemoteFile>>(std::move(files));
  return input_root;
}

}  // namespace remote
