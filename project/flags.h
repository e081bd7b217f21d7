// A manifest's flags as commands take them. A path in a flag starts at its package, at a tree or at @gen,
// wherever the command starts.
#pragma once

#include <optional>
#include <vector>

#include "actions/path_flags.h"
#include "project/package_files.h"

namespace project {

struct PathInFlag {
  actions::FlagPath found;
  Text text;                        // as it is written, at the place of its flag
  std::optional<RootedPath> place;  // none if it is absolute
};

struct ResolvedFlags {
  actions::Words words;  // with response files read in
  std::vector<PathInFlag> paths;
};

// Throws PKG0002 for a path that leaves the package or names no tree.
ResolvedFlags resolve_flags(const PackageFiles& files, const Texts& flags, actions::FlagsOf tool,
                            engine::Engine& engine);

// Every list of flags among the keys.
std::vector<std::pair<const Texts*, actions::FlagsOf>> flag_lists(const Native& native);

// The paths in the flags that may start at a tree or at @gen. It needs no file.
Texts tree_paths_in(const Texts& flags, actions::FlagsOf tool);

}  // namespace project
