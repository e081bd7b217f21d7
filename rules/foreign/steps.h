// Lowers the edges of a configured project to steps, as goals ask for them.
//
// A step sees what the configure step left, and over that the outputs of all the steps that it comes after.
// Objects are the exception: an archive or a link hides those that it took, so that views stay small. Only a
// command that names the binary sees them again.
#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "actions/foreign/tool_call.h"
#include "rules/foreign/configure.h"
#include "rules/foreign/step.h"

namespace rules {

class Steps {
 public:
  // For a dynamic node, as are all that add steps. They wait for dyndep files.
  explicit Steps(const ForeignProject& project);
  Steps(const Steps&) = delete;
  Steps& operator=(const Steps&) = delete;
  ~Steps() = default;

  const Configured& configured() const { return configured_; }
  const ForeignProject& project() const { return configured_.project; }
  const ninja::Graph& graph() const { return configured_.graph; }

  // The steps that make these nodes, with all that those have seen. Throws BLD0014.
  const StepList& lower(const ninja::Nodes& goals);
  // The archive or the link of a node's edge, if it is one that Tenon runs itself.
  const Step* tool_step(const ninja::Node& node);
  // The name that a shared library gives itself, by the command of its edge. Empty for any other file.
  std::string shared_name_of(const ninja::Node& node) const;
  // The file as its edge leaves it. Throws BLD0007 if the edge does not make it.
  engine::Produced content(const ninja::Node& node);
  const std::deque<Step>& all() const { return steps_; }

  // What lies over the build folder for one who has seen these steps.
  Layers layers(const StepList& steps) const;
  // The C++ runtime that the project's binaries share, which lies in the build folder. Null if each has its
  // own.
  const BuiltDylib* cxx_runtime() const { return cxx_runtime_; }
  // That runtime, and the shared libraries of its dependencies, by their names at the top of the build
  // folder.
  const std::map<std::string, engine::Produced>& loaded_libraries() const { return loaded_libraries_; }
  const std::optional<actions::ToolCall>& call_of(const ninja::Edge& edge);

 private:
  struct Lowered {
    const StepList* behind = nullptr;  // what its users see beside its own steps
    StepList own;
    const Step* tool = nullptr;
  };

  bool lower_edge(const ninja::Edge& goal, std::set<const ninja::Edge*>& waiting);
  void load_dyndep_files();
  const StepList& seen_through(const ninja::Nodes& nodes);
  const StepList& intern(StepList steps);
  const StepList& with_objects(const ninja::Edge& edge, const StepList& seen);
  void add_edge(const ninja::Edge& edge);
  const Step& add(Step step, engine::Action action, const ninja::Edge& edge, const StepList& seen, int part,
                  actions::ActionInfo info = {});
  std::shared_ptr<const engine::ViewSpec> shared_view(ForeignProject::Use use, const StepList& seen);

  // In edges.cc. Those that return null leave the edge to the shell.
  std::optional<std::string> in_build(const std::string& path) const;
  bool needs_cxx_runtime();
  const Step& add_command(const ninja::Edge& edge, const std::string& line, const StepList& seen, int part,
                          bool is_last);
  const Step* add_compile(const ninja::Edge& edge, actions::ToolCall call, const StepList& seen);
  const Step* add_archive(const ninja::Edge& edge, const actions::ToolCall& call, const StepList& seen);
  const Step& add_link(const ninja::Edge& edge, actions::ToolCall call, const StepList& seen);

  Configured configured_;
  engine::Engine& engine_;
  const BuiltDylib* cxx_runtime_ = nullptr;
  std::map<std::string, engine::Produced> loaded_libraries_;
  std::deque<Step> steps_;
  std::set<StepList> lists_;
  std::unordered_map<const ninja::Edge*, Lowered> lowered_;
  std::unordered_map<const ninja::Edge*, std::optional<actions::ToolCall>> calls_;
  std::map<std::pair<ForeignProject::Use, const StepList*>, std::shared_ptr<const engine::ViewSpec>> views_;
  std::shared_ptr<const engine::ViewSpec> archive_view_;
  std::map<const ninja::Pool*, std::shared_ptr<const engine::Pool>> pools_;
  std::set<const ninja::Node*> loaded_dyndeps_;
  std::vector<const ninja::Node*> unloaded_dyndeps_;
  ninja::Nodes validations_;
};

// Whether the edge archives or links, however it does that.
bool makes_binary(const ninja::Edge& edge);
// The archive or the binary that a node is another name for. Null if it is none.
const ninja::Node* binary_behind(const ninja::Node& node);

}  // namespace rules
