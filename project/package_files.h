// The files that a package's manifest can name: its own, those of its source trees, and those that it
// generates. A path or a pattern is resolved here exactly as the package's actions will see it.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/path.h"
#include "engine/engine.h"
#include "project/package.h"

namespace project {

// Starts the name of a root that shows a dependency's folder to a script's runs. No tree has such a name.
inline constexpr std::string_view dependency_root_prefix = "=dependency.";

// What a CMake or Meson project's files lack, in place of all names that start with a dot.
inline constexpr std::string_view repository_pattern = "**/.git";

// The package's own folder, one of its trees, or @gen.
struct Root {
  std::string name;   // empty for the package's own folder
  std::string path;   // as commands name it
  std::string label;  // as progress names it
  std::string disk;   // absolute, as an editor should name it
  engine::TreeSource source;
  bool is_third_party = false;
  // Null until what it holds is known, as for a tree that has not been fetched.
  std::unique_ptr<engine::SourceTree> tree;
};

// A file, a folder or a pattern.
struct RootedPath {
  const Root* root = nullptr;
  std::string inner;

  std::string path() const { return base::join(root->path, inner); }
  std::string label() const { return base::join(root->label, inner); }
  std::string disk() const { return base::join(root->disk, inner); }
  // As a manifest would name it.
  std::string spelling() const;
  bool matches(const RootedPath& file) const;
};

// Any number of them, of which most may be plain paths.
class Patterns {
 public:
  explicit Patterns(const std::vector<RootedPath>& patterns);
  bool match(const RootedPath& file) const;

 private:
  std::set<std::pair<const Root*, std::string>> plain_;
  std::vector<RootedPath> wild_;
};

// Tenon's own folders that may lie in this one, by their paths from it.
std::vector<std::string> own_folders_in(const std::string& folder, const engine::Engine& engine);

// Throws PKG0002, at the text's place, for a folder that the user may not list or enter.
void require_readable(const RootedPath& folder, const Text& text);

// Throws engine::NotReady for a file that has yet to be generated.
std::string read_text(engine::Engine& engine, const RootedPath& file);

// The tree that a path starts in: "zlib" for "@zlib/a.c", and nothing for a path in the package.
std::string_view tree_named_by(std::string_view path);

// A copy shares its roots, which never change. A path is valid for as long as some copy has its root.
class PackageFiles {
 public:
  // `gen_path` is where commands find @gen.
  PackageFiles(const Package& package, engine::Engine& engine, const std::string& gen_path);

  const Package& package() const { return *package_; }
  using Roots = std::map<std::string, std::shared_ptr<const Root>, std::less<>>;
  const Roots& roots() const { return roots_; }
  const Root& own() const { return *roots_.at(""); }
  const Root& gen() const { return *roots_.at("gen"); }

  // A copy in which the root of this name is open, and shows `source`.
  PackageFiles with_open_root(const std::string& name, engine::TreeSource source,
                              engine::Engine& engine) const;
  // The same for a new root.
  PackageFiles with_open_root(Root root, engine::Engine& engine) const;

  // These throw PKG0002, at the text's place.
  RootedPath parse(const Text& text) const;
  RootedPath folder(const Text& text) const;
  RootedPath file(const Text& text) const;
  // A member of a workspace may also name a folder above its own, as "..". In that folder, a compile finds
  // only the member's files.
  RootedPath include_folder(const Text& text) const;
  bool is_above(const RootedPath& folder) const;
  // The files that match, which must be some. A tree that is not known yet gives none.
  using Names = engine::SourceTree::Names;
  std::vector<RootedPath> glob(const Text& pattern, Names names = Names::One) const;
  // The same, with the type of a link for those that are reached through one, and without `excluded`. A link
  // to nothing is passed over, unless it `is_source`.
  using IsSource = bool (*)(std::string_view path);
  std::vector<std::pair<RootedPath, base::FileType>> matches(const Text& pattern, const Patterns& excluded,
                                                             IsSource is_source,
                                                             Names names = Names::One) const;
  // Throws if it is hidden, or a link leads out of its root.
  engine::SourceTree::Found require_reachable(const RootedPath& place, const Text& text) const;
  // Throws for a folder that `SourceTree::glob` could not search.
  void refuse_unsearched(const RootedPath& folder, const Text& pattern) const;

  // The bytes of a file, as an exact input.
  static engine::Input::Content content(const RootedPath& file);
  // Shows one folder or file, and nothing else of its root.
  static void mount(const RootedPath& place, engine::ViewSpec& mounts);

  // Why the package lacks a path that is on disk, and which line of the manifest says so, if one does.
  base::Diagnostic why_hidden(const std::string& hidden, const std::string& wanted) const;

 private:
  const Package* package_;
  Roots roots_;
  std::vector<std::shared_ptr<const Root>> above_;  // the nearest first; none is open
};

}  // namespace project
