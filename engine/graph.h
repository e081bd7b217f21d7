// The actions of one build, with their results as they come. An action can only name earlier ones, so
// there is no cycle. Safe for several threads.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "engine/action.h"
#include "engine/result.h"

namespace engine {

class Graph {
 public:
  ActionId add(Action action) {
    const std::lock_guard lock(mutex_);
    nodes_.push_back({std::move(action)});
    return static_cast<ActionId>(nodes_.size() - 1);
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return nodes_.size();
  }

  // It never changes, and lives as long as the graph.
  const Action& action(ActionId id) const {
    const std::lock_guard lock(mutex_);
    return nodes_[static_cast<size_t>(id)].action;
  }

  // Null until the action has succeeded.
  std::shared_ptr<const Result> result(ActionId id) const {
    const std::lock_guard lock(mutex_);
    return nodes_[static_cast<size_t>(id)].result;
  }

  void set_result(ActionId id, std::shared_ptr<const Result> result) {
    const std::lock_guard lock(mutex_);
    nodes_[static_cast<size_t>(id)].result = std::move(result);
  }

  OutputFile output(const Produced& produced) const {
    return result(produced.action)->outputs.at(produced.output);
  }

 private:
  struct Node {
    Action action;
    std::shared_ptr<const Result> result;
  };

  mutable std::mutex mutex_;
  std::deque<Node> nodes_;
};

// Thrown when the store no longer has what these actions produced. The scheduler runs the producers again,
// and then repeats the action or the dynamic node that threw. Bazel calls this action rewinding.
struct Lost : std::exception {
  explicit Lost(std::vector<ActionId> lost) : producers(std::move(lost)) {}
  const char* what() const noexcept override { return "an output has left the cache"; }

  std::vector<ActionId> producers;
};

}  // namespace engine
