// Makes the roots of a package beyond its own folder: its source trees and @gen.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "rules/package_files.h"
#include "rules/steps.h"

namespace rules {

using TreeNames = std::set<std::string, std::less<>>;

// The trees that these keys name. A tree that no table of this target names is never touched.
TreeNames trees_named_by(const Native& native);
TreeNames trees_named_by(const std::vector<Generated>& generated, const actions::Target& target);

// Adds the actions that bring the trees, and returns those that must be built before `open_trees`.
std::vector<engine::ActionId> request_trees(PackageFiles& files, const TreeNames& names, Steps& steps);
void open_trees(PackageFiles& files, const TreeNames& names, engine::Engine& engine);

// Adds an action for each [generate] table. The trees that they name are open.
void generate(PackageFiles& files, const actions::Target& target, Steps& steps);

}  // namespace rules
