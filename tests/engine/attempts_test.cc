// How often an action runs, and which of its results are kept.

#include <gtest/gtest.h>

#include "engine/fake_build.h"

namespace tenon::test {
namespace {

struct Ending {
  size_t runs = 0;
  std::shared_ptr<const engine::Result> result;
};

// `story` has a letter for each run: it passes, or it fails.
Ending play(const FakeProject& project, engine::Policy policy, const std::string& story) {
  FakeBuild build(project);
  Ending ending;
  build.while_running = [&](const std::string& /*name*/) { return story.at(ending.runs++) == 'p'; };
  build.on_event = [&](const engine::Event& event) { ending.result = event.result; };
  engine::Action action = build.action("test");
  action.policy = std::move(policy);
  action.policy.is_program = true;
  build.build({build.engine().add(std::move(action))});
  return ending;
}

TEST(Attempts, RepeatsEndAtTheFirstFailure) {
  const FakeProject project;
  const Ending ending = play(project, {.repeat = 20}, "ppppppppf");
  EXPECT_EQ(ending.runs, 9U);
  EXPECT_EQ(ending.result->failure->run, 9U);
}

TEST(Attempts, RepeatsThatAllPassAreCached) {
  const FakeProject project;
  EXPECT_EQ(play(project, {.repeat = 3}, "ppp").runs, 3U);
  EXPECT_EQ(play(project, {}, "").runs, 0U);
}

TEST(Attempts, APassOnARetryIsNotCached) {
  const FakeProject project;
  const Ending flaky = play(project, {.retries = 5}, "ffp");
  EXPECT_FALSE(flaky.result->failure);
  EXPECT_EQ(flaky.result->failed_attempts.size(), 2U);
  EXPECT_EQ(play(project, {.retries = 5}, "p").runs, 1U);
  EXPECT_EQ(play(project, {.retries = 5}, "").runs, 0U);
}

TEST(Attempts, RetriesRunOut) {
  const FakeProject project;
  const Ending ending = play(project, {.retries = 2}, "fff");
  EXPECT_EQ(ending.runs, 3U);
  EXPECT_TRUE(ending.result->failure);
}

TEST(Attempts, ARerunThatDoesNotSimplyPassEndsTheCachedPass) {
  for (const std::string story : {"ff", "fp"}) {
    const FakeProject project;
    play(project, {}, "p");
    EXPECT_EQ(play(project, {.reruns = true, .retries = 1}, story).runs, 2U);
    EXPECT_EQ(play(project, {}, "f").runs, 1U);
    EXPECT_EQ(play(project, {}, "p").runs, 1U);
    EXPECT_EQ(play(project, {}, "").runs, 0U);
  }
}

}  // namespace
}  // namespace tenon::test
