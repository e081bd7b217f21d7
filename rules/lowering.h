// Lowers the packages of a project to actions, in rounds: manifests, scripts, trees, then all the rest.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/bindings.h"
#include "rules/coverage.h"
#include "rules/generated.h"
#include "rules/packages.h"
#include "rules/stale_outputs.h"
#include "rules/trees.h"

namespace rules {

// It must outlive the build of its plan, whose failures it explains. Whatever runs a round throws
// engine::StepFailed if that fails.
class Lowering {
 public:
  // `manifest` is the root's, if not the one on disk.
  Lowering(Steps& steps, Request request, const std::optional<std::string>& manifest = {});

  const Manifest& manifest() const { return packages_.root().manifest; }
  engine::Engine& engine() const { return engine_; }
  const Packages& packages() const { return packages_; }
  const Pins& pins() const { return sources_.pins(); }
  Plan plan();
  // After that, those of each package.
  const std::deque<PackageFiles>& files() const { return files_; }
  // When all its goals have been built: removes stale outputs, and puts its copies and links in place.
  void complete(const Plan& plan);
  // Then too: the bound functions that nothing defines.
  std::vector<base::Diagnostic> link_warnings() const { return binding_check_.warnings(*context_); }
  // Then too, if tests ran under a profile that measures it.
  std::optional<CoverageSummary> coverage();

  // The module for one header, as the root's library sees it. A header outside the package has an absolute
  // path.
  std::string bind(Binding binding);

  // Brings every source that the target reads, and the root's `trees` besides, and saves the lock.
  std::vector<Move> fetch(const std::vector<std::string>& trees = {});

 private:
  Component& library_of(const Package& package);
  Component component_of(const Package& package, const Program* program);
  Components linked_into(const Component& component);
  void choose_toolchain();
  const Context& tool_context();
  actions::Toolchain& zig();
  void prepare(const std::vector<Component*>& wanted);
  void make_components();
  std::vector<Component*> select_components();
  std::vector<TreeRequest> tree_requests(const std::vector<Component*>& wanted);
  void make_roots(const std::vector<Component*>& wanted);
  void add_for_editors(Components& components);
  void add_libraries(const std::vector<Component*>& wanted, Plan& plan);

  Steps& steps_;
  engine::Engine& engine_;
  Request request_;
  const actions::Target& target_;
  Sources sources_;
  Packages packages_;
  std::vector<const Program*> selected_;
  Profile profile_;
  std::string folder_;
  actions::HostFiles host_;
  actions::ToolchainKind kind_ = actions::ToolchainKind::Zig;
  std::unique_ptr<actions::Toolchain> toolchain_;
  std::unique_ptr<actions::Toolchain> reading_toolchain_;
  std::deque<PackageFiles> files_;
  std::map<const Package*, Component> libraries_;
  std::deque<Component> programs_;
  std::vector<Linked> linked_;
  BindingCheck binding_check_;
  std::optional<Context> context_;
  std::optional<StaleOutputs> stale_;
  std::deque<Generated> generated_;
  std::unique_ptr<actions::Toolchain> tool_toolchain_;
  std::optional<Context> tool_context_;
};

}  // namespace rules
