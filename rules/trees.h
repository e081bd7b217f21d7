// Makes the roots of a package beyond its own folder: its source trees.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "rules/package_files.h"
#include "rules/profile.h"
#include "rules/sources/sources.h"

namespace rules {

using TreeNames = std::set<std::string, std::less<>>;

// The trees that these keys name. A tree that no table of this target names is never touched.
TreeNames trees_named_by(const Native& native);
TreeNames trees_named_by(const Profile& profile);
TreeNames trees_named_by(const std::vector<GenerateTable>& generated, const actions::Target& target);

using TreeRequest = std::pair<PackageFiles*, TreeNames>;

// Brings and opens those that are not open yet, all in the same rounds.
void bring_trees(const std::vector<TreeRequest>& requests, Sources& sources, Steps& steps);

// Makes a tree of the folder of this machine that an absolute path or pattern lies in, and returns the
// path as one of that tree.
std::string add_outside_tree(PackageFiles& files, const Text& path, Steps& steps);

}  // namespace rules
