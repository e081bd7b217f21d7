// The packages of a build: the root and all that it depends on, one of each name and without a cycle.
#pragma once

#include <deque>

#include "project/package.h"
#include "project/sources/sources.h"

namespace project {

struct Packages {
  std::deque<Package> all;  // the root, and then the others breadth first
  std::vector<base::Diagnostic> warnings;

  const Package& root() const { return all.front(); }
};

// `text` is the root's manifest, if not the one on disk.
Manifest read_root_manifest(engine::Engine& engine, const std::optional<std::string>& text = {});

// A package is fetched as soon as a manifest names it.
engine::Future<Packages> resolve_packages(Manifest root, Sources& sources, engine::Engine& engine);

// Saves the lock, and says which commits moved. Call it once the git trees that the build needs have commits.
std::vector<LockChange> save_lock(const Packages& packages, LockState& lock);

}  // namespace project
