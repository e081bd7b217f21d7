// How many actions run at once, and what stops them.

#include <gtest/gtest.h>

#include <thread>

#include "engine/fake_build.h"

namespace tenon::test {
namespace {

using engine::ActionId;

engine::NodeIds add_many(FakeBuild& build, const std::string& prefix, size_t count,
                         const engine::Policy& policy = {}) {
  engine::NodeIds ids;
  while (ids.size() < count) {
    engine::Action action = build.action(prefix + std::to_string(ids.size()));
    action.policy = policy;
    ids.emplace_back(build.engine().add(std::move(action)));
  }
  return ids;
}

// No action ends until this many run.
void hold_until_running(FakeBuild& build, size_t count) {
  build.while_running = [&build, count](const std::string& /*name*/) {
    return build.wait_until(
        [&](const Names& running, const Names& ended) { return running.size() >= count || !ended.empty(); });
  };
}

TEST(Scheduling, SixtyFourJobsRunSixtyFourActionsAtOnceAndNoMore) {
  const FakeProject project;
  FakeBuild build(project, {64});
  hold_until_running(build, 64);
  EXPECT_TRUE(build.build(add_many(build, "a", 300)));
  EXPECT_EQ(build.most_at_once(), 64U);
}

TEST(Scheduling, OnlyWhatAGoalNeedsRuns) {
  const FakeProject project;
  FakeBuild build(project);
  const ActionId needed = build.add("needed");
  build.add("other", {needed});
  EXPECT_TRUE(build.build({build.add("goal", {needed})}));
  EXPECT_EQ(build.started(), (Words{"needed", "goal"}));
}

TEST(Scheduling, TheFirstFailureStopsWhatHasNotStarted) {
  const FakeProject project;
  FakeBuild build(project, {1});
  build.while_running = [](const std::string& /*name*/) { return false; };
  EXPECT_FALSE(build.build(add_many(build, "a", 5)));
  EXPECT_EQ(build.started().size(), 1U);
}

TEST(Scheduling, AnInterruptStartsNothingMore) {
  const FakeProject project;
  FakeBuild build(project, {1});
  build.while_running = [&](const std::string& /*name*/) {
    build.engine().interrupt();
    return true;
  };
  EXPECT_THROW(build.build(add_many(build, "a", 5)), engine::Interrupted);
  EXPECT_EQ(build.started().size(), 1U);
}

TEST(Scheduling, ASourceThatChangesDuringARunIsReadAgain) {
  const FakeProject project;
  project.set_source("a", 1);
  FakeBuild build(project);
  build.while_running = [&](const std::string& /*name*/) {
    if (build.started().size() == 1) project.set_source("a", 22);
    return true;
  };
  const ActionId id = build.add("a");
  ASSERT_TRUE(build.build({id}));
  EXPECT_EQ(build.output(id), 22U);
}

TEST(Scheduling, AListenerThatBlocksHoldsBackNoAction) {
  const FakeProject project;
  FakeBuild build(project);
  build.on_event = [&, driver = std::this_thread::get_id()](const engine::Event& event) {
    EXPECT_EQ(std::this_thread::get_id(), driver);
    if (event.kind == engine::Event::Kind::Started) {
      EXPECT_TRUE(build.wait_for_end_of("last"));
    }
  };
  EXPECT_TRUE(build.build({build.add("last", {build.add("second", {build.add("first")})})}));
}

TEST(Pool, RunsAsManyAsItsCapacityHolds) {
  const FakeProject project;
  FakeBuild build(project, {64});
  hold_until_running(build, 3);
  const auto pool = std::make_shared<const engine::Pool>(engine::Pool{10});
  EXPECT_TRUE(build.build(add_many(build, "a", 40, {.pool = pool, .pool_weight = 3})));
  EXPECT_EQ(build.most_at_once(), 3U);
}

TEST(Pool, RunsAnActionThatIsTooHeavyForItAlone) {
  const FakeProject project;
  FakeBuild build(project, {8});
  EXPECT_TRUE(build.build(
      add_many(build, "a", 20, {.pool = std::make_shared<const engine::Pool>(), .pool_weight = 5})));
  EXPECT_EQ(build.most_at_once(), 1U);
  EXPECT_EQ(build.ran().size(), 20U);
}

TEST(Pool, ThatIsFullTakesNoJobFromOtherActions) {
  const FakeProject project;
  FakeBuild build(project, {2});
  build.while_running = [&](const std::string& name) {
    return name.starts_with("free") || build.wait_for_end_of("free9");
  };
  engine::NodeIds goals = add_many(build, "pooled", 5, {.pool = std::make_shared<const engine::Pool>()});
  base::append(goals, add_many(build, "free", 10));
  EXPECT_TRUE(build.build(goals));
}

TEST(Pool, IsFreedByAnActionThatFails) {
  const FakeProject project;
  FakeBuild build(project, {4, true});
  build.while_running = [](const std::string& /*name*/) { return false; };
  EXPECT_FALSE(build.build(add_many(build, "a", 6, {.pool = std::make_shared<const engine::Pool>()})));
  EXPECT_EQ(build.ran().size(), 6U);
}

}  // namespace
}  // namespace tenon::test
