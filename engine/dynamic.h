// Dynamic nodes, by which the graph grows: "when these nodes are done, call this function". The function may
// read their results, and add actions and more dynamic nodes.
//
// A function that finds it needs one more node throws NotReady, and is called again from its start when that
// node is done. So its side effects must be safe to repeat. If it adds an action with the same name and
// arguments as in an earlier call, it gets the earlier action.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "engine/action.h"

namespace engine {

enum class DynamicId : uint32_t {};

using NodeId = std::variant<ActionId, DynamicId>;
using NodeIds = std::vector<NodeId>;

struct NotReady : std::exception {
  explicit NotReady(NodeIds missing) : nodes(std::move(missing)) {}
  const char* what() const noexcept override { return "a result was read outside a dynamic node"; }

  NodeIds nodes;
};

// The value that a dynamic node's function returns. It never changes, and lives as long as the engine.
template <class T>
class Future {
 public:
  Future(DynamicId node, std::shared_ptr<const std::optional<T>> value)
      : node_(node), value_(std::move(value)) {}

  NodeId node() const { return node_; }
  bool is_ready() const { return value_->has_value(); }

  // Throws NotReady.
  const T& get() const {
    if (!is_ready()) throw NotReady({node_});
    return **value_;
  }

 private:
  DynamicId node_;
  std::shared_ptr<const std::optional<T>> value_;
};

}  // namespace engine
