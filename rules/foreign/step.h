// An action that stands for an edge of a build.ninja, or for a part of one.
#pragma once

#include <tuple>

#include "ninja/graph.h"
#include "rules/foreign/project.h"

namespace rules {

struct Step;

// Each comes after those that it has seen, and the order does not depend on what a build asks for.
using StepList = std::vector<const Step*>;

struct Step {
  enum class Role : uint8_t { Command, Object, Header, Archive, Program, SharedLibrary };

  Role role = Role::Command;  // the one output of a command is its changes
  engine::ActionId action{};
  std::string label;
  std::vector<std::pair<std::string, uint32_t>> files;  // its outputs, by their paths in the build folder
  const StepList* seen = nullptr;
  std::tuple<size_t, std::string, int> order;  // the longest chain before it, its edge's output, its part

  bool has_cxx = false;  // in it, or in its objects
  std::string own_name;  // of a shared library
  std::string counts_name;

  bool has_seen(const Step& other) const;
};

inline bool comes_before(const Step* one, const Step* other) { return one->order < other->order; }

inline bool Step::has_seen(const Step& other) const {
  return std::ranges::binary_search(*seen, &other, comes_before);
}

}  // namespace rules
