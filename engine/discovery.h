// Input discovery, as Bazel calls it: just before an action runs, its owner may look at its files, and give
// it more inputs and another command that reach the same result sooner.
//
// The keys and the journal have the action as it was added. The second key also covers all that the discovery
// looked at, and all that the makers of the new inputs read. So the outputs are still a function of the key.
#pragma once

#include <functional>

#include "base/diagnostic.h"
#include "engine/action.h"
#include "sandbox/command.h"

namespace engine {

struct DiscoveredRun {
  std::string_view log;
  const sandbox::Observation& observation;
};

struct Discovery {
  std::vector<std::string> arguments;  // in place of the action's; none if it runs as it is
  // The reads of their makers count as its own. Those actions see nothing that it does not see.
  std::vector<Input> inputs;
  // What else decided all this: paths of the view, and the reads of actions.
  std::vector<const sandbox::Node*> consulted;
  std::vector<ActionId> consulted_actions;
  bool is_repeatable = true;  // otherwise the result is not cached

  // If the other command fails, or one of these refuses its run, the action's own command runs instead. Each
  // may add to what was consulted.
  std::vector<std::function<bool(const DiscoveredRun&, std::vector<const sandbox::Node*>& consulted)>> checks;

  // When the cache is distrusted, both commands also run with these arguments. If they then end differently,
  // the action fails with `difference`.
  std::vector<std::string> comparison_arguments;
  std::optional<base::Diagnostic> difference;
};

// Safe for several threads.
class InputDiscovery {
 public:
  InputDiscovery() = default;
  InputDiscovery(const InputDiscovery&) = delete;
  InputDiscovery& operator=(const InputDiscovery&) = delete;
  virtual ~InputDiscovery() = default;

  // It enters the first key, and must change whenever the same files would lead to another discovery.
  virtual std::string_view identity() const = 0;

  // It runs on a worker. It may add dynamic nodes, and throw NotReady to be called again when those are done.
  virtual Discovery discover(const Action& action, sandbox::View& view) const = 0;
};

}  // namespace engine
