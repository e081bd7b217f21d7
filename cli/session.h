// One run of the engine in a project, with its progress, its signals and its state file.
#pragma once

#include <functional>

#include "cli/progress.h"
#include "rules/workspace.h"

namespace cli {

class Session {
 public:
  Session(const Options& options, const rules::Workspace& workspace, engine::State& state, Console& console,
          Report& report);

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
