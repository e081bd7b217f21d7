// Layers of files that lie over a mount, as in an overlay file system: the highest layer that has a name
// decides what is there, and folders are merged.
//
// A layer is a tree object. So that every tree can be stored and shared, no link in one leads anywhere. Its
// target is "-" for a name that was removed, and otherwise "=" and the real target, with `%` and `/` escaped.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/text.h"
#include "cache/tree.h"

namespace sandbox {

struct Layer {
  std::shared_ptr<const cache::Tree> tree;
  std::string inner;                   // where the mount's root lies in the tree
  std::string checkout;                // of the tree; without one, a file is a blob of the store,
  base::TextMap<std::string> sources;  // unless it has a place here
};

inline constexpr std::string_view removal_target = "-";

std::string layer_target(std::string_view real_target);
// Nullopt for a removal.
std::optional<std::string> real_target(const cache::TreeEntry& link);

}  // namespace sandbox
