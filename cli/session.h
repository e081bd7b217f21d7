// One run of the engine in a project, with its progress, its signals and its state file.
#pragma once

#include <functional>

#include "actions/compile/discoveries.h"
#include "cli/progress.h"

#include "project/outputs/output_base.h"

namespace cli {

// What a session does beyond running registry.
struct SessionOptions {
  std::string journals;  // the folder that it keeps one in, from the project's root
  // It builds in the output base's second root, and takes nothing from the cache but downloads.
  bool is_second_build = false;
  std::function<void(const engine::Event&, const engine::Graph&)> listener;
};

class Session {
 public:
  Session(const Options& options, const project::OutputBase& output_base, engine::State& state,
          Console& console, Report& report, const SessionOptions& session_options = {});

  actions::Registry& registry() { return registry_; }
  engine::Engine& engine() { return engine_; }

  // Builds the node. Null if an action that it needs has failed, which has been reported.
  template <class T>
  const T* evaluate(const engine::Future<T>& future) {
    engine_.build({future.node()});
    return future.is_ready() ? &future.get() : nullptr;
  }

  // Brings the last build's graph up to date, if planning would give the same. False if the caller must plan.
  // `connect` is called first, with what the last build gave to `save_graph`.
  bool build_saved_graph(const std::function<void(bool names_cache)>& connect);
  // After a good build whose report can be repeated. The flag says whether the manifest names a remote cache.
  void save_graph(bool names_cache);

  // Reports what `work` throws, saves the state, and returns the exit status. After a signal it throws
  // Signalled. With `answers`, the report stands for the same request for as long as nothing changes.
  int run(bool answers, const std::function<bool()>& work);

 private:
  const engine::State& state_;
  Report& report_;
  bool requires_uploads_;
  Progress progress_;
  engine::Engine engine_;
  actions::Registry registry_;
  actions::CompileDiscoveries discoveries_{registry_};  // for a saved graph
};

}  // namespace cli
