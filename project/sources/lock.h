// tenon.lock: for each git source, the commit that it stands at and a hash of its content.
// Sources from URLs are pinned by their manifests, and stay out of it.
//
// The file is TOML. After `version = 1` it has one [[package]] table for each source, sorted by name:
//
//   name                 of the package or the tree
//   version              from a package's manifest, if that has one
//   kind, of             only for a tree: "native", and the package that declares the tree
//   git                  the URL, without credentials
//   tag, branch or rev   as the manifest has it; none for the default branch
//   submodules           false or a list of paths; absent for all
//   commit, hash         the full id, and the `content_hash` of the files
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cache/tree.h"

namespace project {

inline constexpr std::string_view lock_name = "tenon.lock";

struct LockKey {
  std::string name;
  std::string of;  // the package of a tree; empty for a package
  auto operator<=>(const LockKey&) const = default;
};

struct LockEntry {
  std::string version;
  std::string git;  // without credentials
  std::string pin;
  std::string revision;
  std::string commit;
  std::string hash;
  std::optional<std::vector<std::string>> submodules;  // those that `hash` covers; absent for all
  bool operator==(const LockEntry&) const = default;
};

using Lock = std::map<LockKey, LockEntry>;

// Throws PKG0009 for a lock of a newer format, and PKG0001 to PKG0003 for a damaged one.
Lock parse_lock(std::string_view text);
std::string write_lock(const Lock& lock);

// "h1:" and, in base64, the SHA-256 of what `sha256sum` would print for the files in order of path.
// A link counts as a file that holds its target.
std::string content_hash(const cache::Tree& tree);

}  // namespace project
