// The actions of one build, with their results as they come. An action can only name earlier ones, so
// there is no cycle. Actions are added between rounds; results are set and read by any thread.
#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

#include "engine/action.h"
#include "engine/result.h"

namespace engine {

class Graph {
 public:
  ActionId add(Action action) {
    actions_.push_back(std::move(action));
    results_.emplace_back();
    return static_cast<ActionId>(actions_.size() - 1);
  }

  size_t size() const { return actions_.size(); }
  const Action& action(ActionId id) const { return actions_[static_cast<size_t>(id)]; }

  // Null until the action has succeeded.
  std::shared_ptr<const Result> result(ActionId id) const {
    const std::lock_guard lock(mutex_);
    return results_[static_cast<size_t>(id)];
  }

  void set_result(ActionId id, std::shared_ptr<const Result> result) {
    const std::lock_guard lock(mutex_);
    results_[static_cast<size_t>(id)] = std::move(result);
  }

  OutputFile output(const Produced& produced) const {
    return result(produced.action)->outputs.at(produced.output);
  }

 private:
  std::deque<Action> actions_;
  mutable std::mutex mutex_;
  std::vector<std::shared_ptr<const Result>> results_;
};

// Thrown when the store no longer has what these actions produced. They must run again first.
struct Lost : std::exception {
  explicit Lost(std::vector<ActionId> lost) : producers(std::move(lost)) {}
  const char* what() const noexcept override { return "an output has left the cache"; }
  std::vector<ActionId> producers;
};

}  // namespace engine
