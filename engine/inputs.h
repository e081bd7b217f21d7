// An action's exact inputs: their digests for the key, and their bytes for a local run.
#pragma once

#include <vector>

#include "base/snapshot.h"
#include "cache/store.h"
#include "engine/graph.h"
#include "sandbox/slot.h"

namespace engine {

struct ResolvedInput {
  const Input* input = nullptr;
  base::Digest digest;
  bool executable = false;
  std::string source;                           // on disk, unless it is a literal
  const base::FileState* file_state = nullptr;  // of a local file
  std::optional<base::Digest> tree;             // the checkout that it lies in
};

// Throws Lost.
std::vector<ResolvedInput> resolve_inputs(const std::vector<Input>& declared, const Graph& graph,
                                          cache::Store& store, base::Snapshot& snapshot);

// Throws Lost if the store cannot give every produced input whole.
void require_inputs(const std::vector<ResolvedInput>& inputs, cache::Store& store);

// False if a file went or changed on the way.
bool stage_inputs(const std::vector<ResolvedInput>& inputs, const sandbox::Slot& slot,
                  base::Snapshot& snapshot);

}  // namespace engine
