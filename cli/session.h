// One run of the engine in a project, with its progress, its signals and its state file.
#pragma once

#include <functional>

#include "cli/progress.h"
#include "rules/workspace.h"

namespace cli {

// What a session does beyond running steps.
struct SessionOptions {
  std::string journals;  // the folder that it keeps one in, from the project's root
  // It builds in the workspace's second root, and takes nothing from the cache but downloads.
  bool is_second_build = false;
  std::function<void(const engine::Event&, const engine::Graph&)> listener;
};

class Session {
 public:
  Session(const Options& options, const rules::Workspace& workspace, engine::State& state, Console& console,
          Report& report, const SessionOptions& session_options = {});

  rules::Steps& steps() { return steps_; }
  engine::Engine& engine() { return engine_; }

  // Reports what `work` throws, saves the state, and returns the exit status. After a signal it throws
  // Signalled. With `answers`, the report stands for the same request for as long as nothing changes.
  int run(bool answers, const std::function<bool()>& work);

 private:
  Report& report_;
  Progress progress_;
  engine::Engine engine_;
  rules::Steps steps_;
};

}  // namespace cli
