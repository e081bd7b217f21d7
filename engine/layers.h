// Turns the layers that an action declares into those of a mount.
#pragma once

#include "cache/store.h"
#include "engine/graph.h"
#include "sandbox/layers.h"

namespace engine {

// Of a file that an action made, at this path of another tree. Throws Lost.
cache::TreeEntry entry_for(const std::string& path, const Produced& file, const Graph& graph,
                           cache::Store& store);

// Without those that have nothing for the mount at this path. Throws Lost.
std::vector<sandbox::Layer> resolve_layers(const LayeredTree& tree, const std::string& mount_path,
                                           const Graph& graph, cache::Store& store);

// The actions whose outputs in these layers the store has lost or damaged.
std::vector<ActionId> lost_layers(const LayeredTree& tree, const Graph& graph, cache::Store& store);

}  // namespace engine
