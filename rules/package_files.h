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
#include "rules/package.h"

namespace rules {

// The package's own folder, one of its trees, or @gen.
struct Root {
  std::string name;   // empty for the package's own folder
  std::string path;   // as commands name it
  std::string label;  // as progress names it
  std::string disk;   // absolute, as an editor should name it
  engine::TreeSource source;
  bool foreign = false;
  // Null until what it holds is known, which for an archive takes a round.
  std::unique_ptr<engine::SourceTree> tree;
};

// A file, a folder or a pattern.
struct Place {
  const Root* root = nullptr;
  std::string inner;

  std::string path() const { return base::join(root->path, inner); }
  std::string label() const { return base::join(root->label, inner); }
  std::string disk() const { return base::join(root->disk, inner); }
  // As a manifest would name it.
  std::string spelling() const;
  bool matches(const Place& file) const;
};

// Any number of them, of which most may be plain paths.
class Patterns {
 public:
  explicit Patterns(const std::vector<Place>& patterns);
  bool match(const Place& file) const;

 private:
  std::set<std::pair<const Root*, std::string>> plain_;
  std::vector<Place> wild_;
};

// Throws PKG0002, at the text's place, for a folder that the user may not list or enter.
void require_readable(const Place& folder, const Text& text);

std::string read_text(engine::Engine& engine, const Place& file);

// The tree that a path starts in: "zlib" for "@zlib/a.c", and nothing for a path in the package.
std::string_view tree_named_by(std::string_view path);

class PackageFiles {
 public:
  // `gen_path` is where commands find @gen.
  PackageFiles(const Package& package, engine::Engine& engine, const std::string& gen_path);

  const Package& package() const { return package_; }
  // By name. Trees and @gen are filled in by whoever makes them.
  std::map<std::string, Root, std::less<>>& roots() { return roots_; }
  const std::map<std::string, Root, std::less<>>& roots() const { return roots_; }

  // These throw PKG0002, at the text's place.
  Place parse(const Text& text) const;
  Place folder(const Text& text) const;
  Place file(const Text& text) const;
  // The files that match, which must be some. A tree that is not known yet gives none.
  using Names = engine::SourceTree::Names;
  std::vector<Place> glob(const Text& pattern, Names names = Names::One) const;
  // The same, with the type of a link for those that are reached through one, and without `excluded`.
  std::vector<std::pair<Place, base::FileType>> matches(const Text& pattern, const Patterns& excluded,
                                                        Names names = Names::One) const;
  // Throws if it is hidden, or a link leads out of its root.
  engine::SourceTree::Found require_reachable(const Place& place, const Text& text) const;
  // Throws for a folder that `SourceTree::glob` could not search.
  void refuse_unsearched(const Place& folder, const Text& pattern) const;

  // The bytes of a file, as an exact input.
  static engine::Input::Content content(const Place& file);
  // Shows one folder or file, and nothing else of its root.
  static void mount(const Place& place, engine::ViewSpec& mounts);

  // Why the package lacks a path that is on disk, and which line of the manifest says so, if one does.
  base::Diagnostic why_hidden(const std::string& hidden, const std::string& wanted) const;

 private:
  const Package& package_;
  std::map<std::string, Root, std::less<>> roots_;
};

}  // namespace rules
