#include "engine/action.h"

#include <unordered_set>

namespace engine {

std::vector<ActionId> producers_of(const Action& action) {
  std::vector<ActionId> producers;
  for (const Input& input : action.inputs) {
    if (const auto* produced = std::get_if<Produced>(&input.content)) producers.push_back(produced->action);
  }
  for (const ViewMount& mount : *action.view) {
    if (const auto* tree = std::get_if<ProducedTree>(&mount.source)) producers.push_back(tree->from.action);
    if (const auto* assembled = std::get_if<AssembledTree>(&mount.source)) {
      for (const auto& [path, file] : assembled->files) producers.push_back(file.action);
    }
    if (const auto* layered = std::get_if<LayeredTree>(&mount.source)) {
      if (const auto* tree = std::get_if<ProducedTree>(&layered->base))
        producers.push_back(tree->from.action);
      for (const Layer& layer : layered->layers) {
        if (const Produced* produced = layer.produced()) producers.push_back(produced->action);
      }
    }
  }
  std::unordered_set<ActionId> seen;
  std::erase_if(producers, [&](ActionId id) { return !seen.insert(id).second; });
  return producers;
}

std::optional<uint32_t> report_of(const Action& action) {
  for (uint32_t index = 0; index < action.outputs.size(); ++index) {
    if (action.outputs[index].is_report) return index;
  }
  return std::nullopt;
}

}  // namespace engine
