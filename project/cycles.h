// Refuses a cycle, or a chain of more than 1,000, among packages, libraries or features.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/diagnostic.h"

namespace project {

template <class Node>
class CycleCheck {
 public:
  using Edges = std::vector<std::pair<const Node*, base::Span>>;  // each with the place that declares it

  CycleCheck(std::string plural, std::string help, std::function<std::string(const Node&)> name_of)
      : plural_(std::move(plural)), help_(std::move(help)), name_of_(std::move(name_of)) {}

  // Throws PKG0010.
  void visit(const Node& node, const std::function<Edges(const Node&)>& edges_of) {
    constexpr size_t deepest = 1000;
    if (done_.contains(&node)) return;
    path_.push_back(&node);
    for (const auto& [next, span] : edges_of(node)) {
      if (done_.contains(next)) continue;
      std::string cycle;
      for (auto at = std::ranges::find(path_, next); at != path_.end(); ++at)
        cycle += name_of_(**at) + " -> ";
      if (!cycle.empty())
        throw base::Error("PKG0010", plural_ + " form a cycle: " + cycle + name_of_(*next), help_, span);
      if (path_.size() >= deepest)
        throw base::Error("PKG0010", plural_ + " go more than " + std::to_string(deepest) + " deep",
                          "flatten them", span);
      visit(*next, edges_of);
    }
    path_.pop_back();
    done_.insert(&node);
  }

 private:
  std::string plural_;
  std::string help_;
  std::function<std::string(const Node&)> name_of_;
  std::vector<const Node*> path_;
  std::unordered_set<const Node*> done_;
};

}  // namespace project
