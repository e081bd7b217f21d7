// Runs an action on a remote executor, under the observer that travels with it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/shared_cache.h"
#include "sandbox/travel/parcel.h"

namespace engine {

struct Delivery {
  std::vector<OutputFile> outputs;  // which are in the store
  std::string log;
  sandbox::Observation observation;
};

// Safe for several threads.
class Courier {
 public:
  Courier(cache::Remote& remote, SharedCache& shared, cache::Store& store)
      : remote_(remote), shared_(shared), store_(store), packer_(store) {}

  // Why the action must run here; empty if it may go.
  std::string objection(const Action& action, PreparedView& prepared);
  // Nullopt unless it ended well there. A failure is tried again here, where it can be explained.
  std::optional<Delivery> run(const Action& action, PreparedView& prepared,
                              const std::vector<ResolvedInput>& inputs);

 private:
  void add_sealed(const Action& action, sandbox::View& view, cache::RemoteCommand& command,
                  std::vector<std::pair<std::string, std::string>>& links);
  cache::RemoteFile file_of(std::string path, std::string_view bytes, bool executable = false);
  std::optional<OutputFile> output_of(const Output& output, const cache::RemoteOutcome& outcome);

  cache::Remote& remote_;
  SharedCache& shared_;
  cache::Store& store_;
  sandbox::Packer packer_;
};

}  // namespace engine
