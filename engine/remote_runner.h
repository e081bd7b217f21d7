// Runs an action on a remote executor, under the observer that is sent with it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/remote_cache.h"
#include "engine/runner.h"
#include "remote/input_root.h"

namespace engine {

class RemoteRunner : public Runner {
 public:
  RemoteRunner(const remote::RemoteSettings& servers, remote::Client& client, RemoteCache& cache,
               cache::Store& store);

  // Why the action must run here; empty if it may go.
  std::string refusal(const Action& action, PreparedView& prepared);
  std::string identity(const Action& action) override;
  // Nullopt unless it ended well there. A failure is tried again here, where it can be explained.
  std::optional<Execution> run(const KeyedAction& keyed) override;
  void control(sandbox::Control order) override;

 private:
  void add_sealed(const Action& action, sandbox::View& view, remote::RemoteCommand& command,
                  std::vector<std::pair<std::string, std::string>>& links);
  remote::RemoteFile file_of(std::string path, std::string_view bytes, bool executable = false);
  std::optional<OutputFile> output_of(const Output& output, const remote::RemoteOutcome& outcome);

  std::string platform_;
  remote::Client& remote_;
  RemoteCache& cache_;
  cache::Store& store_;
  remote::InputRootBuilder builder_;
};

}  // namespace engine
