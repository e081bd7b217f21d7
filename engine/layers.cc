#include "engine/layers.h"

#include <map>

#include "base/path.h"

namespace engine {

using base::FileType;

cache::TreeEntry entry_for(const std::string& path, const Produced& file, const Graph& graph,
                           cache::Store& store) {
  const OutputFile output = graph.output(file);
  if (file.inner.empty()) return {path, FileType::File, output.executable, output.size, output.digest};
  const std::shared_ptr<const cache::Tree> tree = store.pin_tree(output.digest);
  const cache::TreeEntry* found = tree ? tree->find(file.inner) : nullptr;
  if (found == nullptr) throw Lost({file.action});
  return {path, FileType::File, found->executable, found->size, found->digest};
}

std::vector<sandbox::Layer> resolve_layers(const LayeredTree& tree, const std::string& mount_path,
                                           const Graph& graph, cache::Store& store) {
  std::vector<sandbox::Layer> layers;
  // Single entries that follow each other form one layer, so that a lookup has few to try.
  std::map<std::string_view, cache::TreeEntry> entries;
  base::TextMap<std::string> sources;
  const auto end_entries = [&] {
    if (entries.empty()) return;
    std::vector<cache::TreeEntry> all;
    for (auto& [path, entry] : std::exchange(entries, {})) all.push_back(std::move(entry));
    layers.push_back(
        {.tree = std::make_shared<const cache::Tree>(std::move(all)), .sources = std::exchange(sources, {})});
  };
  for (const Layer& layer : tree.layers) {
    if (const auto* changes = std::get_if<Layer::Changes>(&layer.content)) {
      const base::Digest digest = graph.output(changes->from).digest;
      std::shared_ptr<const cache::Tree> pinned = store.pin_tree(digest);
      if (!pinned) throw Lost({changes->from.action});
      if (pinned->find(mount_path) == nullptr) continue;
      end_entries();
      layers.push_back({std::move(pinned), mount_path, store.tree_path(digest)});
      continue;
    }
    cache::TreeEntry entry{.path = layer.path, .type = FileType::Folder};
    sources.erase(layer.path);
    if (const auto* file = std::get_if<Produced>(&layer.content)) {
      entry = entry_for(layer.path, *file, graph, store);
      if (!file->inner.empty())
        sources[layer.path] = base::join(store.tree_path(graph.output(*file).digest), file->inner);
    } else if (const auto* literal = std::get_if<Literal>(&layer.content)) {
      entry = {layer.path, FileType::File, literal->executable, literal->text.size(),
               store.put_blob(literal->text)};
    } else if (const auto* link = std::get_if<Link>(&layer.content)) {
      entry = {.path = layer.path, .type = FileType::Link, .target = sandbox::layer_target(link->target)};
    } else if (std::holds_alternative<Layer::Removal>(layer.content)) {
      entry = {.path = layer.path, .type = FileType::Link, .target = std::string(sandbox::removal_target)};
    }
    entries[layer.path] = std::move(entry);
  }
  end_entries();
  return layers;
}

std::vector<ActionId> lost_layers(const LayeredTree& tree, const Graph& graph, cache::Store& store) {
  std::vector<ActionId> lost;
  for (const Layer& layer : tree.layers) {
    const Produced* produced = layer.produced();
    if (produced == nullptr) continue;
    const base::Digest digest = graph.output(*produced).digest;
    const bool is_tree = graph.action(produced->action).outputs.at(produced->output).is_folder;
    if (is_tree ? !store.check_tree(digest) : !store.has_blob(digest)) lost.push_back(produced->action);
  }
  return lost;
}

}  // namespace engine
