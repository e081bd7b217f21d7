// The packages of a build: the members of the workspace and all that they depend on, one of each name and
// without a cycle.
#pragma once

#include <deque>

#include "project/package.h"
#include "project/sources/sources.h"

namespace project {

struct Packages {
  std::deque<Package> all;  // the top, the other members, and then the rest breadth first
  PackageList members;      // with the top, if it has a [package]
  PackageList chosen;       // the members that the command acts on
  bool has_unread = false;  // some optional dependency is off, so what it needs is not known
  std::vector<base::Diagnostic> warnings;

  const Package& top() const { return all.front(); }
  bool is_workspace() const { return top().manifest.workspace.has_value(); }
};

// A package is fetched as soon as a manifest names it, or a feature turns it on.
engine::Future<Packages> resolve_packages(Manifest top, const Request& request, Sources& sources,
                                          engine::Engine& engine);

// Saves the lock, and says which commits moved. Call it once the git trees that the build needs have commits.
std::vector<LockChange> save_lock(const Packages& packages, LockState& lock);

}  // namespace project
