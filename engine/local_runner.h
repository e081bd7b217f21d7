// Runs an action on this machine, in the sandbox that its policy asks for.
#pragma once

#include <atomic>

#include "engine/event_queue.h"
#include "engine/publisher.h"
#include "engine/runner.h"
#include "sandbox/sandbox.h"

namespace engine {

class LocalRunner : public Runner {
 public:
  LocalRunner(std::optional<sandbox::Backend> backend, std::string root, cache::Store& store,
              Publisher& publisher, EventQueue& events)
      : root_(std::move(root)),
        store_(store),
        publisher_(publisher),
        events_(events),
        sandbox_(backend, store),
        no_sandbox_(sandbox::Backend::None, store) {}

  std::string identity(const Action& action) override;
  // Nullopt when an input changed before the command could start.
  std::optional<Execution> run(const KeyedAction& keyed) override;
  void control(sandbox::Control order) override;
  void warm_up() override { sandbox_.start_early(); }
  void wind_down() override { sandbox_.dismiss(); }

 private:
  std::optional<Execution> run_in(sandbox::Slot& slot, const KeyedAction& keyed,
                                  sandbox::Observing observing);
  Result result_of(const KeyedAction& keyed, const sandbox::Slot& slot, const sandbox::Exit& exit,
                   const sandbox::Observation& observation, const std::string& report);
  void say_unobserved(const std::string& obstacle);

  std::string root_;
  cache::Store& store_;
  Publisher& publisher_;
  EventQueue& events_;
  sandbox::Sandbox sandbox_;
  sandbox::Sandbox no_sandbox_;
  std::atomic<bool> killed_ = false;
  std::atomic<bool> said_unobserved_ = false;
};

}  // namespace engine
