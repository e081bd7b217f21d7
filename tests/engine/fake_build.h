// The real engine, store and state file over a runner that starts no process.
//
// A fake action has one output: a number, the sum of the numbers in its inputs and its source, modulo its
// modulus. So a small modulus often gives the same output for other inputs.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <set>

#include "engine/engine.h"
#include "support/files.h"

namespace tenon::test {

using Names = std::set<std::string>;

// What outlives one build: the sources, the cache and the state file.
class FakeProject {
 public:
  void set_source(const std::string& name, unsigned number) const;
  // Removes the output that holds this number from the cache.
  void lose(unsigned number) const;

  [[nodiscard]] Path root() const { return folder_.path() / "project"; }
  [[nodiscard]] Path cache() const { return folder_.path() / "cache"; }

 private:
  TempFolder folder_;
};

struct FakeOptions {
  unsigned jobs = 4;
  bool keep_going = false;
  std::optional<uint64_t> memory;
};

class FakeBuild {
 public:
  explicit FakeBuild(const FakeProject& project, FakeOptions options = {});

  engine::Engine& engine() { return engine_; }

  // It reads the source of its own name, if there is one.
  engine::Action action(const std::string& name, const std::vector<engine::ActionId>& inputs = {},
                        unsigned modulus = 1'000'000) const;
  engine::ActionId add(const std::string& name, const std::vector<engine::ActionId>& inputs = {}) {
    return engine_.add(action(name, inputs));
  }

  // Builds, and saves the state.
  bool build(const engine::NodeIds& goals);
  // For a dynamic node, or after the build.
  unsigned output(engine::ActionId id);

  // Called by the worker while an action runs. The action fails if it returns false.
  std::function<bool(const std::string& name)> while_running;
  std::function<void(const engine::Event&)> on_event;
  uint64_t peak_memory = 0;  // of each action

  // Each time that an action started, in order.
  Words started() const;
  Words more_arguments() const;
  Names ran() const;
  size_t most_at_once() const;
  // From any thread. False if the condition did not come true within a minute.
  bool wait_until(const std::function<bool(const Names& running, const Names& ended)>& condition) const;
  bool wait_for_end_of(const std::string& name) const;

 private:
  class Runner;

  engine::Options engine_options(const FakeProject& project, FakeOptions options);
  void note(const std::string& name, bool starts);

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  Words started_;
  Words more_arguments_;
  Names running_;
  Names ended_;
  size_t most_at_once_ = 0;

  std::shared_ptr<const engine::ViewSpec> view_;
  engine::State state_;
  engine::Engine engine_;
};

}  // namespace tenon::test
