#include "actions/precompile/include_search.h"

#include <algorithm>

#include "base/path.h"

namespace actions::precompile {

using base::FileType;
using sandbox::Node;

std::shared_ptr<const SourceText> SourceCache::text_of(const Node& file, sandbox::View& view) {
  constexpr size_t most_bytes = size_t{16} << 20;
  const base::Digest digest = view.digest(file);
  std::unique_lock lock(mutex_);
  if (const auto known = texts_.find(digest); known != texts_.end()) return known->second;
  lock.unlock();
  std::optional<std::string> bytes = base::read_file(file.source);
  if (!bytes || base::Digest::of(*bytes) != digest) return nullptr;
  auto text = std::make_shared<const SourceText>(std::move(*bytes));
  lock.lock();
  bytes_ += text->size();
  if (bytes_ > most_bytes) {
    texts_.clear();
    bytes_ = text->size();
  }
  return texts_[digest] = std::move(text);
}

IncludeSearch::IncludeSearch(const engine::Action& compile, const CommandParts& parts, const Index& index,
                             sandbox::View& view)
    : compile_(compile), index_(index), view_(view) {
  for (const SearchFolder& folder : parts.folders) {
    const sandbox::Walk end = walk(folder.path);
    if (end.error == 0 && end.node->type == FileType::Folder) folders_.push_back({folder, end.node});
    has_header_map_ |= end.error == 0 && end.node->type == FileType::File;
  }
}

sandbox::Walk IncludeSearch::walk(const std::string& path) {
  std::vector<const Node*> seen;
  sandbox::Walk end = view_.walk(in_view(compile_, path), true, seen);
  for (const Node* node : seen) {
    if (node->role == Node::Role::Mounted && !node->in(sandbox::Mount::Kind::Sealed)) looked_at_.insert(node);
  }
  return end;
}

Found IncludeSearch::file_at(const std::string& path) {
  const sandbox::Walk end = walk(path);
  if (end.node->is_opaque()) {
    const std::string whole = end.node->path + end.rest;
    const bool is_input = std::ranges::count(compile_.inputs, whole, &engine::Input::path) > 0;
    return {is_input || end.node->role != Node::Role::Inputs ? Found::Kind::Other : Found::Kind::Nothing};
  }
  if (end.error != 0 || end.node->type == FileType::Folder) return {};
  if (end.node->type != FileType::File || end.node->in(sandbox::Mount::Kind::Sealed))
    return {Found::Kind::Other};
  return {Found::Kind::File, end.node, path};
}

// Most folders lack even the first part of a name, and that takes no walk.
bool IncludeSearch::may_have(const Folder& folder, std::string_view name) {
  const std::string_view first = base::pop_name(name);
  if (folder.node->role != Node::Role::Mounted || first == "." || first == "..") return true;
  const Node& node = view_.child(*folder.node, first);
  if (node.type == FileType::Absent && !folder.is_toolchains()) looked_at_.insert(&node);
  return node.type != FileType::Absent;
}

Found IncludeSearch::search(std::string_view name, bool is_quoted) {
  if (name.starts_with('/')) return file_at(std::string(name));
  const std::optional<size_t> header = index_.header_named(name);
  for (const Folder& folder : folders_) {
    if ((folder.flag.kind == SearchFolder::Kind::Quoted && !is_quoted) || !may_have(folder, name)) continue;
    Found found = file_at(base::join(folder.flag.path, name));
    if (found.kind == Found::Kind::Nothing) continue;
    if (header && folder.is_toolchains()) return {.kind = Found::Kind::Indexed, .header = *header};
    found.is_in_system_folder = folder.flag.kind >= SearchFolder::Kind::System;
    return found;
  }
  return {has_header_map_ ? Found::Kind::Unknown : Found::Kind::Nothing};
}

Found IncludeSearch::quoted(std::string_view name, std::string_view folder) {
  const Found beside =
      name.starts_with('/') ? Found() : file_at(base::join(folder.empty() ? "." : folder, name));
  return beside.kind == Found::Kind::Nothing ? search(name, true) : beside;
}

bool IncludeSearch::shadows_standard_header() {
  const auto last = std::find_if(folders_.rbegin(), folders_.rend(),
                                 [](const Folder& folder) { return folder.is_toolchains(); });
  return std::any_of(last, folders_.rend(), [&](const Folder& folder) {
    if (folder.is_toolchains() || folder.flag.kind == SearchFolder::Kind::Quoted) return false;
    return std::ranges::any_of(index_.lookups(), [&](std::string_view name) {
      return may_have(folder, name) &&
             file_at(base::join(folder.flag.path, name)).kind != Found::Kind::Nothing;
    });
  });
}

}  // namespace actions::precompile
