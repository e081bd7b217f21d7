#include "rules/foreign/steps.h"

#include <fmt/core.h>

#include <ranges>
#include <unordered_set>

#include "actions/toolchain/openmp.h"
#include "ninja/dyndep.h"
#include "rules/analysis.h"
#include "rules/foreign/help.h"
#include "rules/foreign/link_options.h"
#include "rules/link/openmp.h"

namespace rules {
namespace {

using Kind = actions::ToolCall::Kind;

// Tenon observes the configure step, in place of the edge that would run it again.
const ninja::Edge* producer_of(const ninja::Node& node, const ninja::Graph& graph) {
  const ninja::Edge* edge = node.producer;
  return edge != nullptr && !edge->is_phony() && !graph.variable(*edge, "generator").empty() ? nullptr : edge;
}

// Meson notes a shared library's symbols, to link its users less often. Keys do better.
bool does_nothing(const ninja::Edge& edge) { return edge.is_phony() || edge.rule->name == "SHSYM"; }

}  // namespace

bool makes_binary(const ninja::Edge& edge) { return base::contains(edge.rule->name, "_LINKER"); }

const ninja::Node* binary_behind(const ninja::Node& node) {
  constexpr int most_names = 8;
  const ninja::Node* at = &node;
  for (int names = 0; names < most_names && at->producer != nullptr; ++names) {
    const ninja::Edge& edge = *at->producer;
    if (makes_binary(edge)) return at;
    if (edge.inputs.size() != 1 || (!edge.is_phony() && !edge.rule->name.starts_with("CMAKE_SYMLINK_")))
      break;
    at = edge.inputs.front();
  }
  return nullptr;
}

Steps::Steps(const ForeignProject& project)
    : configured_(project), engine_(project.context.engine()), loaded_libraries_(project.shared_libraries) {
  const auto needs_openmp = [&](const ninja::Edge& edge) {
    if (!makes_binary(edge)) return false;
    const std::optional<actions::ToolCall>& call = call_of(edge);
    return call && links_openmp(*call, project);
  };
  if (project.tools.driver.brings_openmp && std::ranges::any_of(graph().edges, needs_openmp))
    loaded_libraries_[std::string(actions::openmp_library)] = openmp_file(project.context);
  if (!needs_cxx_runtime()) return;
  cxx_runtime_ = &project.context.analysis.cxx_runtime().get();
  loaded_libraries_[cxx_runtime_->name] = {cxx_runtime_->binary.action};
}

const std::optional<actions::ToolCall>& Steps::call_of(const ninja::Edge& edge) {
  const auto [known, added] = calls_.try_emplace(&edge);
  if (added && !edge.is_phony()) {
    known->second = actions::read_tool_call({project().settings.build, graph().variable(edge, "command"),
                                             graph().variable(edge, "rspfile"),
                                             graph().variable(edge, "rspfile_content")});
  }
  return known->second;
}

const StepList& Steps::lower(const ninja::Nodes& goals) {
  load_dyndep_files();
  std::set<const ninja::Edge*> waiting;
  ninja::Nodes all = goals;
  bool is_whole = true;
  for (size_t next = 0, validated = 0; next < all.size(); ++next) {
    if (const ninja::Edge* edge = producer_of(*all[next], graph()))
      is_whole = lower_edge(*edge, waiting) && is_whole;
    while (validated < validations_.size()) all.push_back(validations_[validated++]);
  }
  if (is_whole) return seen_through(all);
  // The others need not wait.
  for (const Step& step : steps_) engine_.request(step.action);
  engine::NodeIds missing;
  for (const ninja::Node* file : unloaded_dyndeps_) {
    if (file->producer != nullptr) missing.emplace_back(lowered_.at(file->producer).own.back()->action);
  }
  throw engine::NotReady(std::move(missing));
}

// False if it waits for a dyndep file. A chain of edges may be longer than the stack is deep.
bool Steps::lower_edge(const ninja::Edge& goal, std::set<const ninja::Edge*>& waiting) {
  struct Visit {
    const ninja::Edge* edge;
    ninja::Nodes left;
    bool waits = false;
  };
  std::vector<Visit> path;
  std::unordered_set<const ninja::Edge*> on_path;
  const auto enter = [&](const ninja::Edge& edge) {
    if (lowered_.contains(&edge) || waiting.contains(&edge)) return;
    if (!on_path.insert(&edge).second) {
      std::vector<std::string> names;
      for (auto visit = std::ranges::find(path, &edge, &Visit::edge); visit != path.end(); ++visit)
        names.push_back(visit->edge->outputs.front()->path);
      throw base::Error("BLD0014",
                        fmt::format("the steps of '{}' form a cycle: {} -> {}", project().name,
                                    base::join_words(names, " -> "), names.front()),
                        "take one of these dependencies out of the project's build files");
    }
    path.push_back({&edge, edge.all_inputs()});
  };
  for (enter(goal); !path.empty();) {
    Visit& visit = path.back();
    if (!visit.left.empty()) {
      const ninja::Edge* next = producer_of(*visit.left.back(), graph());
      // Ninja lets a phony edge name itself.
      if (next != nullptr && next != visit.edge && !lowered_.contains(next) && !waiting.contains(next)) {
        enter(*next);
        continue;
      }
      visit.waits |= waiting.contains(next);
      visit.left.pop_back();
      continue;
    }
    const ninja::Edge& edge = *visit.edge;
    if (!visit.waits && edge.dyndep != nullptr && !loaded_dyndeps_.contains(edge.dyndep)) {
      base::append_new(unloaded_dyndeps_, std::vector{edge.dyndep});
      load_dyndep_files();
      visit.waits = !loaded_dyndeps_.contains(edge.dyndep);
      visit.left = visit.waits ? ninja::Nodes() : edge.all_inputs();
      continue;
    }
    if (visit.waits) {
      waiting.insert(&edge);
    } else {
      add_edge(edge);
    }
    on_path.erase(&edge);
    path.pop_back();
  }
  return lowered_.contains(&goal);
}

// All that have been made, since one may name an input whose edge only another names.
void Steps::load_dyndep_files() {
  std::erase_if(unloaded_dyndeps_, [&](const ninja::Node* file) { return loaded_dyndeps_.contains(file); });
  for (const ninja::Node* file : unloaded_dyndeps_) {
    const Lowered* made = file->producer != nullptr ? &lowered_.at(file->producer) : nullptr;
    const bool is_built = made != nullptr && !made->own.empty();
    if (is_built && !engine_.graph().result(made->own.back()->action)) continue;
    ninja::load_dyndep(configured_.graph, *file,
                       is_built ? engine_.read(content(*file)) : configured_.text(file->path).value_or(""));
    loaded_dyndeps_.insert(file);
  }
  std::erase_if(unloaded_dyndeps_, [&](const ninja::Node* file) { return loaded_dyndeps_.contains(file); });
}

const StepList& Steps::intern(StepList steps) {
  std::ranges::sort(steps, comes_before);
  steps.erase(std::ranges::unique(steps).begin(), steps.end());
  return *lists_.insert(std::move(steps)).first;
}

const StepList& Steps::with_objects(const ninja::Edge& edge, const StepList& seen) {
  StepList all = seen;
  for (const ninja::Node* input : edge.all_inputs()) {
    const ninja::Node* binary = binary_behind(*input);
    if (const Step* tool = binary != nullptr ? tool_step(*binary) : nullptr) base::append(all, *tool->seen);
  }
  return intern(std::move(all));
}

const StepList& Steps::seen_through(const ninja::Nodes& nodes) {
  std::set<const StepList*> behind;
  StepList steps;
  for (const ninja::Node* node : nodes) {
    const auto found = lowered_.find(node->producer);
    if (found == lowered_.end()) continue;
    behind.insert(found->second.behind);
    base::append(steps, found->second.own);
  }
  if (steps.empty() && behind.size() == 1) return **behind.begin();
  for (const StepList* some : behind) base::append(steps, *some);
  return intern(std::move(steps));
}

void Steps::add_edge(const ninja::Edge& edge) {
  base::append(validations_, edge.validations);
  const StepList* seen = &seen_through(edge.all_inputs());
  Lowered lowered{seen};
  const auto go_on_after = [&](const Step& step) {
    lowered.own.push_back(&step);
    StepList more = *seen;
    more.push_back(&step);
    seen = &intern(std::move(more));
  };
  if (!does_nothing(edge)) {
    const std::optional<actions::ToolCall>& call = call_of(edge);
    if (call && in_build(call->output)) {
      if (call->kind == Kind::Link && !call->before.empty())
        go_on_after(add_command(edge, call->before, *seen, 0, false));
      lowered.tool = call->kind == Kind::Compile   ? add_compile(edge, *call, *seen)
                     : call->kind == Kind::Archive ? add_archive(edge, *call, *seen)
                                                   : &add_link(edge, *call, *seen);
    }
    if (lowered.tool == nullptr) {
      lowered.own.push_back(&add_command(edge, graph().variable(edge, "command"), *seen, 1, true));
    } else if (call->after.empty()) {
      lowered.own.push_back(lowered.tool);
    } else {
      go_on_after(*lowered.tool);
      lowered.own.push_back(&add_command(edge, call->after, *seen, 2, true));
    }
  }
  if (makes_binary(edge)) {
    StepList others = *lowered.behind;
    std::erase_if(others, [](const Step* step) {
      return step->role == Step::Role::Object || step->role == Step::Role::Header;
    });
    lowered.behind = &intern(std::move(others));
  }
  lowered_.emplace(&edge, std::move(lowered));
  for (const ninja::Nodes* outputs : {&edge.outputs, &edge.implicit_outputs}) {
    for (const ninja::Node* output : *outputs) {
      if (!output->dyndep_of.empty()) unloaded_dyndeps_.push_back(output);
    }
  }
}

const Step& Steps::add(Step step, engine::Action action, const ninja::Edge& edge, const StepList& seen,
                       int part, actions::ActionInfo info) {
  const std::string& output = (edge.outputs.empty() ? edge.implicit_outputs : edge.outputs).front()->path;
  // An action that makes one file is named after it.
  action.name = (in_build(output) ? project().locate(output)
                                  : base::join(project().build + "@sources", project().locate(output))) +
                (part == 0   ? " (before)"
                 : part == 2 ? " (after)"
                             : "");
  action.label = step.label;
  if (edge.pool != nullptr && edge.pool->depth > 0) {
    std::shared_ptr<const engine::Pool>& pool = pools_[edge.pool];
    if (!pool) pool = std::make_shared<const engine::Pool>(edge.pool->depth);
    action.policy.pool = pool;
    action.policy.memory.reset();
  }
  info.is_third_party = !project().is_member();
  info.maker = project().maker();
  info.explainer = std::make_shared<const actions::Explainer>(
      [this, &edge](actions::Explanation& explanation, std::string_view log, const engine::Failure& failure) {
        explain_edge(configured_, edge, log, failure, explanation);
      });
  step.action = project().context.registry.add(std::move(action), std::move(info));
  step.seen = &seen;
  step.order = {seen.empty() ? 0 : std::get<0>(seen.back()->order) + 1, output, part};
  return steps_.emplace_back(std::move(step));
}

Layers Steps::layers(const StepList& steps) const {
  Layers all{configured_.layer()};
  for (const auto& [name, library] : loaded_libraries_) all.push_back({name, library});
  for (const Step* step : steps) {
    if (step->role == Step::Role::Command) all.push_back({"", engine::Layer::Changes{{step->action}}});
    for (const auto& [path, output] : step->files)
      all.push_back({path, engine::Produced{step->action, output}});
  }
  return all;
}

std::shared_ptr<const engine::ViewSpec> Steps::shared_view(ForeignProject::Use use, const StepList& seen) {
  std::shared_ptr<const engine::ViewSpec>& view = views_[{use, &seen}];
  if (!view) view = project().view(use, layers(seen));
  return view;
}

const Step* Steps::tool_step(const ninja::Node& node) {
  const auto found = lowered_.find(node.producer);
  return found == lowered_.end() ? nullptr : found->second.tool;
}

engine::Produced Steps::content(const ninja::Node& node) {
  const std::string path = project().locate(node.path);
  for (const Step* step : lowered_.at(node.producer).own | std::views::reverse) {
    for (const auto& [file, output] : step->files) {
      if (base::below(project().build, path) == file) return {step->action, output};
    }
    const cache::TreeEntry* changed =
        step->role == Step::Role::Command ? engine_.tree({step->action})->find(path) : nullptr;
    if (changed != nullptr && changed->type == base::FileType::File) return {step->action, 0, path};
  }
  throw base::Error("BLD0007",
                    fmt::format("the step of '{}' that is to make '{}' ended well, but did not write it",
                                project().name, node.path),
                    "check the command that the project's build files give for it");
}

}  // namespace rules
