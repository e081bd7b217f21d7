// The actions of one build, with their results as they come. An action can only name earlier ones, so
// there is no cycle. Safe for several threads.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <utility>

#include "engine/action.h"
#include "engine/result.h"

namespace engine {

class Graph {
 public:
  ActionId add(Action action) {
    auto kept = std::make_unique<const Action>(std::move(action));
    const std::lock_guard lock(mutex_);
    nodes_.push_back({std::move(kept)});
    return static_cast<ActionId>(nodes_.size() - 1);
  }

  // An empty graph gets the actions of a saved one, with the results of those that are done. Each is loaded
  // when it is first asked for.
  void add_saved(const std::vector<bool>& is_done, std::function<Action(ActionId)> load_action,
                 std::function<std::shared_ptr<const Result>(ActionId)> load_result) {
    const std::lock_guard lock(mutex_);
    nodes_.resize(is_done.size());
    for (size_t id = 0; id < is_done.size(); ++id) nodes_[id].has_saved_result = is_done[id];
    load_action_ = std::move(load_action);
    load_result_ = std::move(load_result);
  }

  // Ids start anew, and the actions live on.
  void clear() {
    const std::lock_guard lock(mutex_);
    cleared_.push_back(std::exchange(nodes_, {}));
  }

  size_t size() const {
    const std::lock_guard lock(mutex_);
    return nodes_.size();
  }

  // It never changes, and lives as long as the graph.
  const Action& action(ActionId id) const {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<const Action>& action = nodes_[static_cast<size_t>(id)].action;
    if (!action) action = std::make_unique<const Action>(load_action_(id));
    return *action;
  }

  // Null until the action has succeeded.
  std::shared_ptr<const Result> result(ActionId id) const {
    const std::lock_guard lock(mutex_);
    const Node& node = nodes_[static_cast<size_t>(id)];
    if (!node.result && node.has_saved_result) node.result = load_result_(id);
    return node.result;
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
    mutable std::unique_ptr<const Action> action;
    mutable std::shared_ptr<const Result> result;
    bool has_saved_result = false;
  };

  mutable std::mutex mutex_;
  std::deque<Node> nodes_;
  std::deque<std::deque<Node>> cleared_;
  std::function<Action(ActionId)> load_action_;
  std::function<std::shared_ptr<const Result>(ActionId)> load_result_;
};

// Thrown when the store no longer has what these actions produced. The scheduler runs the producers again,
// and then repeats the action or the dynamic node that threw. Bazel calls this action rewinding.
struct Lost : std::exception {
  explicit Lost(std::vector<ActionId> lost) : producers(std::move(lost)) {}
  const char* what() const noexcept override { return "an output has left the cache"; }

  std::vector<ActionId> producers;
};

}  // namespace engine
