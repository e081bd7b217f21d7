#include "rules/foreign/tests.h"

#include <fmt/core.h>

#include <cmath>

#include "actions/foreign/listed_tests.h"
#include "actions/foreign/meson_files.h"
#include "actions/foreign/paths.h"
#include "actions/kinds.h"
#include "actions/test/test.h"
#include "project/selection.h"

namespace rules {
namespace {

using actions::ListedTest;
using actions::Words;
using Tests = std::vector<const ListedTest*>;

void add_stage(const ListedTest& test, const Words& more, Words& arguments) {
  base::append(arguments, test.options);
  base::append(arguments,
               Words{"--run", std::to_string(test.command.empty() ? 0 : test.command.size() + more.size())});
  base::append(arguments, test.command);
  if (!test.command.empty()) base::append(arguments, more);
}

class TestLowering {
 public:
  TestLowering(Steps& steps, const StepList& built)
      : project_(steps.project()),
        context_(project_.context),
        options_(context_.request.tests),
        built_(steps.layers(built)),
        tests_(list_tests(steps, built)),
        view_(project_.view(ForeignProject::Use::Command, built_)) {}

  ForeignTests lower() && {
    for (const ListedTest& test : tests_) {
      if (test.is_disabled) continue;
      by_name_[test.name].push_back(&test);
      for (const std::string& fixture : test.sets_up) setups_[fixture].push_back(&test);
      for (const std::string& fixture : test.requires_fixtures) users_[fixture].push_back(&test);
      for (const std::string& name : test.after) awaited_.insert(name);
      made_.names.push_back(test.name);
    }
    size_t index = 0;
    for (const ListedTest& test : tests_) {
      if (is_chosen(test) && index++ % options_.shards == options_.shard - 1) add_run(test);
    }
    return std::move(made_);
  }

 private:
  bool is_chosen(const ListedTest& test) const {
    const std::vector<std::string>& names = context_.request.names;
    const auto means_it = [&](const std::string& name) {
      return project::is_called(project_.target, test.name, name, true);
    };
    return !test.is_disabled && (names.empty() || std::ranges::any_of(names, means_it)) &&
           project::is_tagged_in(test.tags, options_);
  }

  // Adds all that must run before the test, in an order in which they can. A cycle is cut where it closes.
  void add_earlier(const ListedTest& test, std::set<const ListedTest*>& seen, Tests& earlier) {
    Tests direct;
    for (const Words* fixtures : {&test.requires_fixtures, &test.cleans_up}) {
      for (const std::string& fixture : *fixtures) base::append(direct, setups_[fixture]);
    }
    // A clean-up may expect what the fixture's users left. They run again for it, so that is only for a few.
    constexpr size_t most_users = 20;
    for (const std::string& fixture : test.cleans_up) {
      if (users_[fixture].size() <= most_users) base::append(direct, users_[fixture]);
    }
    for (const std::string& name : test.after) base::append(direct, by_name_[name]);
    for (const ListedTest* other : direct) {
      if (!seen.insert(other).second) continue;
      add_earlier(*other, seen, earlier);
      earlier.push_back(other);
    }
  }

  std::string place_of(const ListedTest& test) const {
    constexpr size_t longest = 100;
    std::string name = test.name.substr(0, longest);
    std::ranges::replace_if(
        name, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '-'; }, '_');
    const Tests& namesakes = by_name_.at(test.name);
    const std::string told_apart =
        fmt::format("{} {}", test.name, std::ranges::find(namesakes, &test) - namesakes.begin());
    return fmt::format("{}@tests/{}{}", project_.build, name,
                       name == test.name && namesakes.size() == 1
                           ? ""
                           : "." + base::Digest::of(told_apart).hex().substr(0, 12));
  }

  engine::ActionId add_run(const ListedTest& test) {
    if (const auto known = runs_.find(&test); known != runs_.end()) return known->second;
    std::set<const ListedTest*> seen{&test};
    Tests earlier;
    add_earlier(test, seen, earlier);
    const auto has_fixture = [](const ListedTest* each) {
      return !each->sets_up.empty() || !each->cleans_up.empty() || !each->requires_fixtures.empty();
    };
    const bool runs_together =
        std::ranges::any_of(earlier, has_fixture) || !adding_.insert(&test).second ||
        std::ranges::any_of(earlier, [&](const ListedTest* each) { return adding_.contains(each); });

    Words arguments = actions::foreign_helper_command("test");
    Layers layers;
    double seconds = test.timeout;
    for (const ListedTest* other : earlier) {
      if (runs_together) {
        base::append(arguments,
                     Words{"--role", other->sets_up.empty() || !test.cleans_up.empty() ? "before" : "setup"});
        add_stage(*other, {}, arguments);
        if (seconds > 0) seconds = other->timeout > 0 ? seconds + other->timeout : 0;
      } else {
        layers.push_back(
            {"", engine::Layer::Changes{{add_run(*other), context_.measures_coverage() ? 1U : 0U}}});
      }
    }
    adding_.erase(&test);
    add_stage(test, options_.arguments, arguments);
    if (!layers.empty()) layers.insert(layers.begin(), built_.begin(), built_.end());
    const std::string label =
        context_.targets.packages().is_workspace() ? project_.package().name() + ":" + test.name : test.name;
    engine::Action action = run_action(test, std::move(arguments), seconds);
    action.label = label;
    action.view = layers.empty() ? view_ : project_.view(ForeignProject::Use::Command, layers);
    const engine::ActionId id = context_.registry.add(
        std::move(action), {.explainer = explainer_,
                            .maker = project_.maker(),
                            .test = actions::TestName{project_.package().name(), test.name}});
    made_.runs.push_back({.test = &project_.target, .action = id, .tags = test.tags});
    return runs_[&test] = id;
  }

  engine::Action run_action(const ListedTest& test, Words arguments, double seconds) const {
    const std::string place = place_of(test);
    engine::Action action{
        .name = "run " + place,
        .kind = actions::kind("test"),
        .arguments = std::move(arguments),
        .environment = project_.tools.environment,
        .folder = project_.build,
        .policy = actions::test_policy({.timeout = std::chrono::milliseconds(std::llround(seconds * 1000)),
                                        .repeat = options_.repeat,
                                        .reruns = options_.passes_over_cache(),
                                        .captures = options_.captures,
                                        .place = place})};
    action.policy.has_fixed_paths = true;
    action.policy.pool = pool_;
    action.policy.pool_weight = test.runs_alone ? pool_->capacity : 1;
    action.environment.emplace_back("PYTHONUNBUFFERED=1");
    base::append(action.environment,
                 actions::sanitizer_environment(context_.toolchain, context_.profile.compile.instrumentation,
                                                std::string(sandbox::work_folder)));
    if (context_.measures_coverage()) {
      const std::string counts = actions::in_sandbox(actions::output_path(".counts"));
      action.outputs.push_back({.name = ".counts", .is_folder = true});
      action.policy.prepares_folders = true;
      base::append(action.environment,
                   Words{"LLVM_PROFILE_FILE=" + counts + "/%m.profraw", "GCOV_PREFIX=" + counts});
    }
    if (awaited_.contains(test.name))
      action.outputs.push_back({.name = "changes", .is_folder = true, .holds_changes = true});
    return action;
  }

  // The usual advice is about a manifest's keys.
  static void explain(actions::Explanation& explanation, std::string_view /*log*/,
                      const engine::Failure& failure) {
    explanation.diagnostics.front().help =
        failure.exit.timed_out
            ? "raise the test's timeout in the project's build files, if it is meant to take that long"
        : failure.refused.empty()
            ? ""
            : "the namespaces sandbox gives that, and `tenon doctor` says how to allow it";
  }

  const ForeignProject& project_;
  const Context& context_;
  const project::TestOptions& options_;
  Layers built_;
  std::vector<ListedTest> tests_;
  std::shared_ptr<const engine::ViewSpec> view_;
  std::shared_ptr<const engine::Pool> pool_ = std::make_shared<const engine::Pool>(uint64_t{1} << 20);
  std::shared_ptr<const actions::Explainer> explainer_ = std::make_shared<const actions::Explainer>(explain);
  base::TextMap<Tests> by_name_;
  base::TextMap<Tests> setups_;
  base::TextMap<Tests> users_;
  std::set<std::string> awaited_;
  std::set<const ListedTest*> adding_;
  std::map<const ListedTest*, engine::ActionId> runs_;
  ForeignTests made_;
};

}  // namespace

std::vector<ListedTest> list_tests(const Steps& steps, const StepList& built) {
  const ForeignProject& project = steps.project();
  const engine::Layer lister = actions::meson_test_lister();
  Words arguments =
      project.is_cmake() ? Words{project.program("ctest"), "--show-only=json-v1"} : project.meson();
  if (!project.is_cmake())
    base::append(arguments, Words{"runpython", actions::input_in_sandbox(lister.path)});
  // CTest asks some programs for their tests, and finds each program.
  engine::Action action = project.command(
      std::move(arguments), project.view(ForeignProject::Use::Command,
                                         steps.layers(project.is_cmake() ? built : StepList()), {lister}));
  action.kind = actions::kind("list");
  action.name = "list " + project.build + (project.is_cmake() && built.empty() ? " (unbuilt)" : "");
  action.label = project.package().name();
  action.outputs = {{"tests.json"}};
  action.output = base::relative_to(project.build, actions::output_path("tests.json"));
  action.policy.ignores_sizes = true;
  const std::string json =
      project.context.engine().read({project.context.registry.add(std::move(action), {})});
  return project.is_cmake() ? actions::read_ctest_list(json, project.settings.build)
                            : actions::read_meson_tests(json, project.settings.build);
}

ForeignTests add_foreign_tests(Steps& steps, const StepList& built) {
  return TestLowering(steps, built).lower();
}

}  // namespace rules
