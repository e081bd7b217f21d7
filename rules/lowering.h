// Lowers the packages of a project to actions, in rounds: manifests, then trees, then all the rest.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rules/component.h"
#include "rules/packages.h"
#include "rules/request.h"
#include "rules/trees.h"

namespace rules {

struct Artifact {
  std::string kind;
  std::string name;
  std::string path;  // from the project's root
  engine::ActionId action{};
};

struct Plan {
  std::vector<engine::ActionId> goals;
  std::vector<engine::ActionId> benches;  // to run after the goals, each with the machine to itself
  std::vector<Artifact> artifacts;
  std::vector<base::Diagnostic> notes;
};

// It must outlive the build of its plan, whose failures it explains.
class Lowering {
 public:
  // All three throw engine::StepFailed if a round fails. `manifest` is the root's, if not the one on disk.
  Lowering(Steps& steps, Request request, const std::optional<std::string>& manifest = {});

  Plan plan();
  // Brings every source that the target reads, and the root's `trees` besides, and saves the lock.
  std::vector<Move> fetch(const std::vector<std::string>& trees = {});

 private:
  Component& library_of(const Package& package);
  Component component_of(const Package& package, const Program* program);
  std::vector<const Component*> linked_into(const Component& program);
  void choose_toolchain();
  void make_components();
  std::vector<TreeRequest> trees_read_by(const std::vector<Component*>& wanted);
  void make_roots(const std::vector<Component*>& wanted);
  void add_for_editors(std::vector<const Component*>& components);

  Steps& steps_;
  engine::Engine& engine_;
  Request request_;
  const actions::Target& target_;
  Sources sources_;
  Packages packages_;
  Profile profile_;
  std::string folder_;
  actions::HostFiles host_;
  std::unique_ptr<actions::Toolchain> toolchain_;
  std::deque<PackageFiles> files_;
  std::map<const Package*, Component> libraries_;
  std::deque<Component> programs_;
  std::optional<Context> context_;
};

}  // namespace rules
