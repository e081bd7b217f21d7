#include "rules/foreign/plan.h"

#include <fmt/core.h>

#include "actions/test/test.h"
#include "project/manifest/parse.h"
#include "project/outputs/stale_outputs.h"
#include "rules/analysis.h"
#include "rules/debug/launch.h"
#include "rules/foreign/analysis.h"
#include "rules/foreign/built_files.h"
#include "rules/foreign/infos.h"
#include "rules/foreign/tests.h"

namespace rules {
namespace {

using project::Goal;

std::string program_name(std::string_view path) {
  std::string_view name = base::basename(path);
  if (name.ends_with(".exe") || name.ends_with(".wasm")) name.remove_suffix(base::extension(name).size());
  return std::string(name);
}

class ForeignPlanner {
 public:
  ForeignPlanner(const project::Selection& selection, const Context& context, Plan& plan)
      : selection_(selection),
        context_(context),
        request_(context.request),
        goal_(request_.goal),
        foreign_(context.analysis.foreign()),
        plan_(plan) {}

  std::vector<TestRun> plan() && {
    engine::NodeIds nodes;
    for (const Target* project : foreign_.projects()) nodes.push_back(foreign_.steps(*project).node());
    context_.engine().require(nodes);

    choose_goals();
    std::vector<std::pair<Steps*, const StepList*>> built;
    for (const auto& [project, goals] : goals_) {
      Steps& steps = steps_of(*project);
      built.emplace_back(&steps, &steps.lower(goals));
      if (goal_ == Goal::Check) continue;
      for (const Step* step : *built.back().second) context_.engine().request(step->action);
    }
    if (goal_ == Goal::Check) return {};
    for (const auto& [steps, made] : built) add_member(*steps, *made);
    if (request_.goal == Goal::Test && !selection_.projects.empty()) check_tests();
    for (const Target* project : foreign_.projects()) add_project(steps_of(*project));
    return std::move(runs_);
  }

 private:
  Steps& steps_of(const Target& project) const { return *foreign_.steps(project).get(); }

  std::string label(const Target& project, const std::string& name) const {
    return project.owner->is_chosen ? name : project.package().name() + ":" + name;
  }

  [[noreturn]] void refuse_unknown(const std::string& name, std::string_view what,
                                   const std::vector<std::string>& known) const {
    throw base::Error(
        "CLI0001",
        fmt::format("the {} has no {} '{}'",
                    context_.targets.packages().is_workspace() ? "workspace" : "project", what, name),
        project::choices_for(name, known, "its build files define none"));
  }

  std::vector<std::string> program_names() const {
    std::vector<std::string> names;
    for (const Target* project : selection_.projects) {
      for (const ninja::Node* node : programs_of(steps_of(*project)))
        names.push_back(label(*project, program_name(node->path)));
    }
    return names;
  }

  ninja::Nodes default_goals(const Target& project) const {
    const ninja::Graph& graph = steps_of(project).graph();
    ninja::Nodes goals = graph.default_goals();
    if (ninja::Node* for_tests = graph.find("meson-test-prereq"); for_tests != nullptr && goal_ == Goal::Test)
      goals.push_back(for_tests);
    return goals;
  }

  void add_goal(const Target& project, const ninja::Nodes& nodes) {
    const auto known = std::ranges::find(goals_, &project, [](const auto& goal) { return goal.first; });
    base::append(known != goals_.end() ? known->second : goals_.emplace_back(&project, ninja::Nodes()).second,
                 nodes);
  }

  void add_named(const std::string& name) {
    bool is_found = false;
    for (const Target* project : selection_.projects) {
      const std::string own = project->package().name() + ":";
      if (!project->owner->is_chosen && !name.starts_with(own)) continue;
      ninja::Node* node = node_named(name.substr(name.starts_with(own) ? own.size() : 0), steps_of(*project));
      if (node == nullptr && (name != project->package().name() || goal_ == Goal::Run)) continue;
      add_goal(*project, node != nullptr ? ninja::Nodes{node} : default_goals(*project));
      is_found = true;
    }
    if (!is_found) refuse_unknown(name, goal_ == Goal::Run ? "program" : "target", program_names());
  }

  // Of several, the one that has the project's name.
  void add_only_program() {
    const std::vector<std::string> names = program_names();
    if (names.size() == 1) return add_named(names.front());
    if (const std::string& own = selection_.projects.front()->package().name();
        selection_.projects.size() == 1 && std::ranges::count(names, own) == 1)
      return add_named(own);
    throw base::Error(
        "CLI0001", names.empty() ? "the project has no program to run" : "the project has several programs",
        project::choices_for("", names, "its build files define none"));
  }

  std::optional<actions::ListedTest> test_to_debug(const Steps& steps, const StepList& built) const {
    for (actions::ListedTest& test : list_tests(steps, built)) {
      if (project::is_called(steps.project().target, test.name, request_.names.front(), false))
        return std::move(test);
    }
    return std::nullopt;
  }

  // A test is often called after its program, and then says how to start the program. CTest may learn of more
  // tests once the programs are built.
  const Target* project_with_test_to_debug() const {
    const Target* possible = nullptr;
    const std::string& name = request_.names.front();
    bool has_program = false;
    for (const Target* project : selection_.projects) {
      const Steps& steps = steps_of(*project);
      if (test_to_debug(steps, {})) return project;
      const std::string own = project->package().name() + ":";
      has_program |= node_named(name.substr(name.starts_with(own) ? own.size() : 0), steps) != nullptr;
      if (possible == nullptr && steps.project().is_cmake()) possible = project;
    }
    return has_program ? nullptr : possible;
  }

  void add_launch(const Steps& steps, const StepList& built) {
    if (const std::optional<actions::ListedTest> test = test_to_debug(steps, built)) {
      plan_.launch = launch_of(*test, steps.project());
      return;
    }
    std::vector<std::string> known = program_names();
    for (const actions::ListedTest& test : list_tests(steps, built))
      base::append_new(known, std::vector{label(steps.project().target, test.name)});
    refuse_unknown(request_.names.front(), "program or test", known);
  }

  void choose_goals() {
    if (selection_.projects.empty()) return;
    if (const Target* project =
            request_.debugs && !request_.names.empty() ? project_with_test_to_debug() : nullptr) {
      goal_ = Goal::Test;
      return add_goal(*project, default_goals(*project));
    }
    if (goal_ == Goal::Run && request_.names.empty()) return add_only_program();
    if (goal_ == Goal::Run || ((goal_ == Goal::Build || goal_ == Goal::Check) && !request_.names.empty())) {
      for (const std::string& name : selection_.open_names) add_named(name);
      return;
    }
    for (const Target* project : selection_.projects) {
      add_goal(*project, default_goals(*project));
      plan_.makers.insert(project::project_maker(project->package()));
    }
  }

  void add_artifacts(const Steps& steps, const StepList& built) {
    const ForeignProject& project = steps.project();
    const ninja::Node* to_run = goal_ == Goal::Run ? binary_behind(*goals_.front().second.front()) : nullptr;
    const std::string run_path = to_run != nullptr ? project.locate(to_run->path) : "";
    const actions::Words environment = actions::sanitizer_environment(
        context_.toolchain, context_.profile.compile.instrumentation, context_.engine().root());
    for (const Step* step : built) {
      if (step->role < Step::Role::Archive) continue;
      const std::string& inner = step->files.front().first;
      const std::string path = published_path(project, inner);
      const auto copy = plan_.copies.find(path);
      // Of one that a later command has changed, no step has the whole story.
      if (copy == plan_.copies.end() ||
          std::get<engine::Produced>(copy->second.content).action != step->action)
        continue;
      const bool is_program = step->role == Step::Role::Program;
      (goal_ == Goal::Run && base::join(project.build, inner) != run_path ? plan_.inner_artifacts
                                                                          : plan_.artifacts)
          .push_back({.kind = is_program                          ? "binary"
                              : step->role == Step::Role::Archive ? "library"
                                                                  : "shared-library",
                      .name = is_program ? program_name(inner) : std::string(base::basename(inner)),
                      .path = path,
                      .environment = environment,
                      .action = step->action,
                      .package = project.package().name()});
    }
    if (goal_ != Goal::Run || !plan_.artifacts.empty()) return;
    const std::string path = published_path(project, base::below(project.build, run_path).value_or(""));
    const auto copy = plan_.copies.find(path);
    if (copy == plan_.copies.end() || !copy->second.executable)
      refuse_unknown(request_.names.empty() ? "" : request_.names.front(), "program", program_names());
    plan_.artifacts.push_back({"binary",
                               program_name(path),
                               path,
                               {},
                               environment,
                               std::get<engine::Produced>(copy->second.content).action,
                               project.package().name(),
                               false});
  }

  void add_tests(Steps& steps, const StepList& built) {
    ForeignTests tests = add_foreign_tests(steps, built);
    for (const std::string& name : tests.names) tests_.emplace_back(&steps.project().target, name);
    for (const TestRun& run : tests.runs) plan_.goals.push_back(run.action);
    for (const Step& step : tests.runs.empty() ? std::deque<Step>() : steps.all()) {
      TestRun& first = tests.runs.front();
      if (step.role > Step::Role::Archive) first.foreign_links.push_back(step.action);
      if (!step.counts_name.empty())
        first.foreign_notes.emplace_back(step.counts_name, engine::Produced{step.action, 1});
    }
    base::append(runs_, tests.runs);
  }

  void add_member(Steps& steps, const StepList& built) {
    plan_built_files(steps, built, true, plan_);
    add_artifacts(steps, built);
    if (request_.goal == Goal::Run) plan_fixed_paths(steps, plan_);
    if (goal_ == Goal::Test && request_.debugs) add_launch(steps, built);
    if (request_.goal == Goal::Test) add_tests(steps, built);
    if (goal_ != Goal::Install || !steps.configured().has_own_install_rules) return;
    const engine::ActionId install = add_install(steps, built);
    context_.engine().tree({install});
    plan_.install.staged.push_back(context_.engine().path_of(engine::Produced{install, 0, "."}));
    for (const auto& [name, library] : steps.loaded_libraries())
      plan_.install.files[(name.ends_with(".dll") ? "bin/" : "lib/") + name] =
          published_path(steps.project(), name);
  }

  void check_tests() const {
    std::vector<std::string> known;
    known.reserve(tests_.size());
    for (const auto& [project, name] : tests_) known.push_back(label(*project, name));
    for (const std::string& name : selection_.open_names) {
      if (std::ranges::none_of(tests_, [&](const auto& test) {
            return project::is_called(*test.first, test.second, name, true);
          }))
        refuse_unknown(name, "test", known);
    }
    if (!runs_.empty() || !selection_.runs.empty() || (!known.empty() && request_.tests.shards > 1)) return;
    if (!known.empty())
      throw base::Error("TST0002", "the tags leave no test to run", "leave out a --tag or a --skip-tag");
    throw base::Error("TST0002", "the project has no test",
                      "if it has an option that turns its tests on, give that with -D");
  }

  void add_project(const Steps& steps) {
    const ForeignProject& project = steps.project();
    base::append(plan_.notes, steps.configured().warnings);
    plan_.projects.push_back({&project.package(),
                              steps.configured().version,
                              {{"gen", project.build}, {"installed", project.prefix}}});
    if (std::ranges::count(goals_, &project.target, [](const auto& goal) { return goal.first; }) > 0) return;
    StepList commands;
    for (const Step& step : steps.all()) {
      if (step.role == Step::Role::Command && std::get<2>(step.order) == 1) commands.push_back(&step);
    }
    std::ranges::sort(commands, comes_before);
    plan_built_files(steps, commands, false, plan_);
  }

  const project::Selection& selection_;
  const Context& context_;
  const project::Request& request_;
  Goal goal_;  // the request's, or Goal::Test for a test to debug
  ForeignAnalysis& foreign_;
  Plan& plan_;
  std::vector<std::pair<const Target*, ninja::Nodes>> goals_;
  std::vector<std::pair<const Target*, std::string>> tests_;
  std::vector<TestRun> runs_;
};

}  // namespace

std::vector<TestRun> plan_foreign_projects(const project::Selection& selection, const Context& context,
                                           Plan& plan) {
  return ForeignPlanner(selection, context, plan).plan();
}

}  // namespace rules
