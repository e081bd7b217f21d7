// Lowers what a request asks for: chooses its targets, and gathers their actions into a plan.
#pragma once

#include "project/project.h"
#include "project/selection.h"
#include "rules/analysis.h"
#include "rules/coverage.h"
#include "rules/planner.h"

namespace rules {

// It must outlive the build of its plan, whose failures it explains. Each function adds a dynamic node.
class Lowering {
 public:
  explicit Lowering(project::Project& project);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;
  ~Lowering() = default;

  // It also writes compile_commands.json, and puts a link to that beside the manifest.
  const engine::Future<Lowered>& lowered() const { return lowered_; }

  // Has each package's compiles start as soon as they are known, while other packages wait for generators.
  engine::NodeId start_compiles_early();

  // When the plan's goals have been built: the bound functions that nothing defines, and what the tests
  // covered, if they ran under a profile that measures it.
  engine::Future<std::vector<base::Diagnostic>> link_warnings();
  engine::Future<std::optional<CoverageReport>> coverage();

  // The module for the request's `only_binding`, as the package's library sees its header.
  engine::Future<std::string> bind();

 private:
  Analysis& analysis() const { return *analysis_.get(); }
  std::unique_ptr<Analysis> analyse();
  engine::Future<Lowered> lower();
  void request_archives(const Target& project);

  project::Project& project_;
  engine::Engine& engine_;
  engine::Future<project::Selection> selection_;
  engine::Future<std::unique_ptr<Analysis>> analysis_;
  engine::Future<Lowered> lowered_;
};

}  // namespace rules
