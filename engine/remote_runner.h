// Runs an action on a remote executor, under the observer that travels with it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/remote_cache.h"
#include "remote/input_root.h"

namespace engine {

struct Delivery {
  std::vector<OutputFile> outputs;  // which are in the store
  std::string log;
  sandbox::Observation observation;
};

// Safe for several threads.
class RemoteRunner {
 public:
  RemoteRunner(remote::Client& remote, RemoteCache& shared, cache::Store& store)
      : remote_(remote), shared_(shared), store_(store), builder_(store) {}

  // Why the action must run here; empty if it may go.
  std::string objection(const Action& action, PreparedView& prepared);
  // Nullopt unless it ended well there. A failure is tried again here, where it can be explained.
  std::optional<Delivery> run(const Action& action, PreparedView& prepared,
                              const std::vector<ResolvedInput>& inputs);

 private:
  void add_sealed(const Action& action, sandbox::View& view, remote::RemoteCommand& command,
                  std::vector<std::pair<std::string, std::string>>& links);
  remote::RemoteFile file_of(std::string path, std::string_view bytes, bool executable = false);
  std::optional<OutputFile> output_of(const Output& output, const remote::RemoteOutcome& outcome);

  remote::Client& remote_;
  RemoteCache& shared_;
  cache::Store& store_;
  remote::InputRootBuilder builder_;
};

}  // namespace engine
