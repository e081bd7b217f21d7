#include "actions/toolchain/declared.h"

#include <fmt/core.h>

#include <set>

#include "actions/link/binary.h"
#include "base/path.h"

namespace actions {

base::FileType type_at(const std::string& path, const DeclaredToolchain& declared, engine::Engine& engine) {
  for (const engine::ViewMount& tree : declared.trees) {
    if (const std::optional<std::string_view> inner = base::below(tree.path, path))
      return engine.open(tree.source)->find(std::string(*inner)).type;
  }
  return engine.reads().stamp(path).type;
}

void require_sysroot(const DeclaredToolchain& declared, engine::Engine& engine) {
  const DeclaredToolchain::Key& sysroot = declared.sysroot;
  if (sysroot.value.empty() || type_at(sysroot.value, declared, engine) == base::FileType::Folder) return;
  throw base::Error(
      "ENV0002", fmt::format("the sysroot of the toolchain '{}' is no folder", declared.name.value),
      sysroot.value.starts_with('/')
          ? "install it there, or correct the path"
          : "write the path from the top of the tree; an archive's single top folder is dropped",
      sysroot.span);
}

Words names_beside(std::string_view cc, const std::string& tool) {
  constexpr std::pair<std::string_view, std::string_view> families[] = {
      {"clang++", "clang++"}, {"clang", "clang++"}, {"g++", "g++"}, {"gcc", "g++"}, {"cc", "c++"}};
  const std::string_view name = base::basename(cc);
  for (const auto& [c, cxx] : families) {
    const size_t at = name.rfind(c);
    if (at == std::string_view::npos) continue;
    const std::string start(name.substr(0, at));
    const std::string end(name.substr(at + c.size()));  // a version, as in gcc-12
    if (tool == "c++") return {fmt::format("{}{}{}", start, cxx, end)};
    if (c.starts_with("clang") && !tool.starts_with("llvm-"))
      return {"llvm-" + tool + end, "llvm-" + tool, start + tool};
    return {start + tool + end, start + tool};
  }
  return {tool};
}

engine::ViewSpec libraries_loaded_by(const engine::ProducedTree& tree, engine::Engine& engine) {
  engine::ViewSpec mounts = HostFiles::loader();
  const std::string folder(base::parent(mounts.back().path));
  std::set<std::string, std::less<>> seen;
  for (const engine::ViewMount& mount : mounts) seen.emplace(base::basename(mount.path));
  const engine::Produced whole{tree.from.action, tree.from.output};
  const std::string top = engine.path_of(engine::Produced{whole.action, whole.output, "."});
  Words unread;
  for (const cache::TreeEntry& entry : engine.tree(whole)->entries()) {
    if (entry.type == base::FileType::File && (entry.executable || base::contains(entry.path, ".so")))
      unread.push_back(base::join(top, entry.path));
  }
  while (!unread.empty()) {
    const base::MappedFile file(unread.back());
    unread.pop_back();
    for (const std::string_view name : libraries_needed_here(file.bytes())) {
      if (!seen.emplace(name).second) continue;
      const std::optional<std::string> real = base::real_path(base::join(folder, name));
      if (!real || base::contains(name, "/")) continue;
      mounts.push_back({base::join(folder, name), engine::SealedTree{*real}});
      unread.push_back(*real);
    }
  }
  return mounts;
}

}  // namespace actions
