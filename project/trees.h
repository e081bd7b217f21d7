// Fetches and opens a package's source trees, which are its roots beside its own folder and @gen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "project/manifest/keys.h"
#include "project/package_files.h"
#include "project/profile.h"
#include "project/sources/sources.h"

namespace project {

using TreeNames = std::set<std::string, std::less<>>;

// The trees that these keys name. A tree that no table names for this platform is never touched.
TreeNames trees_named_by(const Native& native);
TreeNames trees_named_by(const Profile& profile);
TreeNames trees_named_by(const std::vector<GenerateTable>& generated, const LayerNames& layers);

// Puts a link to an open root where commands name it.
void link_into_out(const Root& root, actions::Registry& registry);

// What to fetch for those of the names that are trees of the package.
std::vector<SourceRequest> tree_requests(const Package& package, const TreeNames& names);

// For a dynamic node: the same files, with these trees open. It waits for all of them at once.
PackageFiles with_trees(PackageFiles files, const TreeNames& names, Sources& sources,
                        actions::Registry& registry);

// Makes a tree of the folder of this machine that an absolute path or pattern lies in, and returns the
// path as one of that tree.
std::string add_outside_tree(PackageFiles& files, const Text& path, actions::Registry& registry);

}  // namespace project
