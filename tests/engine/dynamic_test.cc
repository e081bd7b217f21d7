// Nodes that add nodes while the build runs.

#include <gtest/gtest.h>

#include <chrono>
#include <future>
#include <stdexcept>

#include "engine/fake_build.h"

namespace tenon::test {
namespace {

using engine::ActionId;

TEST(DynamicNode, AddsAsManyActionsAsAnOutputSays) {
  const FakeProject project;
  project.set_source("count", 3);
  FakeBuild build(project);
  const ActionId count = build.add("count");
  EXPECT_TRUE(build.build({build.engine().add_dynamic({count}, [&] {
    for (unsigned i = 0; i < build.output(count); ++i)
      build.engine().request(build.add("part" + std::to_string(i)));
  })}));
  EXPECT_EQ(build.ran(), (Names{"count", "part0", "part1", "part2"}));
}

TEST(DynamicNode, ThatWaitsHoldsBackNoOther) {
  const FakeProject project;
  FakeBuild build(project, {2});
  build.while_running = [&](const std::string& name) {
    return name != "slow" || build.wait_for_end_of("added");
  };
  engine::Engine& engine = build.engine();
  EXPECT_TRUE(
      build.build({engine.add_dynamic({build.add("slow")}, [] {}),
                   engine.add_dynamic({build.add("quick")}, [&] { engine.request(build.add("added")); })}));
}

TEST(DynamicNode, HasTheActionsThatItWaitsForStartFirst) {
  const FakeProject project;
  FakeBuild build(project, {1});
  const ActionId plain = build.add("plain");
  const ActionId awaited = build.add("awaited", {build.add("its input")});
  EXPECT_TRUE(build.build({plain, build.engine().add_dynamic({awaited}, [] {})}));
  EXPECT_EQ(build.started(), (Words{"its input", "awaited", "plain"}));
}

TEST(DynamicNode, IsCalledAgainForAnOutputThatTheCacheLost) {
  const FakeProject project;
  project.set_source("a", 7);
  FakeBuild build(project);
  const ActionId id = build.add("a");
  int calls = 0;
  const auto value = build.engine().defer({id}, [&] {
    if (++calls == 1) project.lose(7);
    return build.output(id);
  });
  ASSERT_TRUE(build.build({value.node()}));
  EXPECT_EQ(value.get(), 7U);
  EXPECT_EQ(build.started(), (Words{"a", "a"}));
}

TEST(DynamicNode, ThatThrowsDoesSoBeforeAnyActionStarts) {
  const FakeProject project;
  FakeBuild build(project);
  engine::Engine& engine = build.engine();
  const engine::DynamicId first = engine.add_dynamic({}, [&] { engine.request(build.add("early")); });
  EXPECT_THROW(build.build({engine.add_dynamic({first}, [] { throw base::Error("PKG0002", "wrong"); })}),
               base::Error);
  EXPECT_EQ(build.started(), Words{});
}

TEST(DynamicNode, IsNotCalledWhenItsActionFails) {
  const FakeProject project;
  FakeBuild build(project);
  build.while_running = [](const std::string& /*name*/) { return false; };
  const auto value = build.engine().defer({build.add("a")}, [] { return 1; });
  EXPECT_FALSE(build.build({value.node()}));
  EXPECT_FALSE(value.is_ready());
}

TEST(DynamicNode, IsStillCalledAfterAnotherActionHasFailed) {
  const FakeProject project;
  FakeBuild build(project, {2});
  // The scheduler learns of a failure some time after the action has ended.
  std::promise<void> failure;
  const std::shared_future<void> failed = failure.get_future();
  build.on_event = [&](const engine::Event& event) {
    if (event.kind == engine::Event::Kind::Failed) failure.set_value();
  };
  build.while_running = [&](const std::string& name) {
    return name != "broken" && failed.wait_for(std::chrono::minutes(1)) == std::future_status::ready;
  };
  const engine::ActionId first = build.add("first");
  const auto plan = build.engine().defer({build.add("second", {first})}, [] { return 1; });
  EXPECT_FALSE(build.build({build.add("broken"), build.add("never", {first}), plan.node()}));
  EXPECT_TRUE(plan.is_ready());
  EXPECT_EQ(build.ran(), (Names{"broken", "first", "second"}));
}

TEST(DynamicNode, ThatWaitsForItselfIsAnErrorAndNoHang) {
  const FakeProject project;
  FakeBuild build(project);
  engine::DynamicId self{};
  self = build.engine().add_dynamic({}, [&] { build.engine().require({self}); });
  EXPECT_THROW(build.build({self}), std::logic_error);
}

}  // namespace
}  // namespace tenon::test
