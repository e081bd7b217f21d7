// Makes the roots of a package beyond its own folder: its source trees and @gen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "rules/package_files.h"
#include "rules/sources/sources.h"

namespace rules {

using TreeNames = std::set<std::string, std::less<>>;

// The trees that these keys name. A tree that no table of this target names is never touched.
TreeNames trees_named_by(const Native& native);
TreeNames trees_named_by(const std::vector<Generated>& generated, const actions::Target& target);

using TreeRequest = std::pair<PackageFiles*, TreeNames>;

// Brings and opens those that are not open yet, all in the same rounds.
void bring_trees(const std::vector<TreeRequest>& requests, Sources& sources, Steps& steps);

// Adds an action for each [generate] table. The trees that they name are open.
void generate(PackageFiles& files, const actions::Target& target, Steps& steps);

}  // namespace rules
