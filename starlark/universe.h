// The names that every file starts with: the built-ins, `json`, and what the host adds.
// Nothing is made until a file names it, which keeps a new interpreter cheap.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "starlark/heap.h"

namespace starlark {

class Universe {
 public:
  explicit Universe(Heap& heap) : heap_(heap) {}

  void declare(std::string name, Value value) { declared_.emplace_back(std::move(name), std::move(value)); }
  std::optional<Value> find(std::string_view name);
  std::vector<std::string> names() const;

 private:
  Heap& heap_;
  std::vector<std::pair<std::string, Value>> declared_;  // a later one hides an earlier
};

}  // namespace starlark
