// How actions share the machine's memory and its jobs.

#include <gtest/gtest.h>

#include "engine/fake_build.h"
#include "engine/memory.h"

namespace tenon::test {
namespace {

// No action ends until `expected` of them run. Returns the most that did.
size_t at_once(const FakeProject& project, uint64_t guess, uint64_t peak, size_t expected) {
  FakeBuild build(project, {.jobs = 16, .memory = 1000});
  build.peak_memory = peak;
  build.while_running = [&](const std::string& /*name*/) {
    return build.wait_until([&](const Names& running, const Names& ended) {
      return running.size() >= expected || !ended.empty();
    });
  };
  engine::NodeIds links;
  while (links.size() < 12) {
    engine::Action action = build.action("link" + std::to_string(links.size()));
    action.policy = {.reruns = true, .memory = engine::MemoryGuess{guess}};
    links.emplace_back(build.engine().add(std::move(action)));
  }
  EXPECT_TRUE(build.build(links));
  return build.most_at_once();
}

TEST(Memory, AnActionWeighsItsGuessAndFromThenOnItsLastPeak) {
  const FakeProject project;
  EXPECT_EQ(at_once(project, 200, 400, 5), 5U);
  EXPECT_EQ(at_once(project, 200, 100, 2), 2U);
  EXPECT_EQ(at_once(project, 200, 5000, 8), 8U);
  EXPECT_EQ(at_once(project, 200, 5000, 1), 1U);
}

TEST(Memory, ASmallPeakDoesNotOutweighAGuessThatHasGrown) {
  const FakeProject project;
  EXPECT_EQ(at_once(project, 200, 10, 5), 5U);
  EXPECT_EQ(at_once(project, 900, 10, 2), 2U);
}

TEST(Memory, WhatIsAvailableIsTheLeastThatTheMachineAndItsCgroupsHaveLeft) {
  const TempFolder root;
  EXPECT_EQ(engine::available_memory(root.path()), UINT64_MAX);
  write_file(root.path() / "proc/meminfo", "MemTotal:  900 kB\nMemAvailable:   100 kB\n");
  write_file(root.path() / "proc/self/cgroup", "4:memory:/docker/abc\n0::/ci/job\n");
  write_file(root.path() / "sys/fs/cgroup/ci/job/memory.max", "max\n");
  EXPECT_EQ(engine::available_memory(root.path()), 102'400U);
  write_file(root.path() / "sys/fs/cgroup/ci/memory.max", "50000\n");
  write_file(root.path() / "sys/fs/cgroup/ci/memory.stat", "anon 10000\nfile 30000\n");
  EXPECT_EQ(engine::available_memory(root.path()), 40'000U);
  write_file(root.path() / "sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(engine::available_memory(root.path()), 7000U);
}

engine::ActionId add_threaded(FakeBuild& build, const std::string& name,
                              const std::vector<engine::ActionId>& inputs = {}) {
  engine::Action action = build.action(name, inputs);
  action.policy.threads_option = "-j";
  return build.engine().add(std::move(action));
}

TEST(Threads, OneActionGetsEveryJobAndItsKeyHoldsNoNumber) {
  const FakeProject project;
  for (const unsigned jobs : {8U, 3U}) {
    FakeBuild build(project, {jobs});
    EXPECT_TRUE(build.build({add_threaded(build, "link")}));
    EXPECT_EQ(build.more_arguments(), jobs == 8 ? Words{"-j8"} : Words{});
  }
}

TEST(Threads, SeveralActionsShareTheJobs) {
  const FakeProject project;
  FakeBuild build(project, {8});
  build.while_running = [&](const std::string& /*name*/) {
    return build.wait_until(
        [](const Names& running, const Names& ended) { return running.size() + ended.size() == 2; });
  };
  EXPECT_TRUE(build.build({add_threaded(build, "one"), add_threaded(build, "two")}));
  EXPECT_EQ(build.more_arguments(), (Words{"-j4", "-j4"}));
}

TEST(Threads, AnActionGetsNoJobThatAnotherHas) {
  const FakeProject project;
  FakeBuild build(project, {4});
  build.while_running = [&](const std::string& name) {
    if (name == "slow") return build.wait_for_end_of("link");
    return build.wait_until(
        [](const Names& running, const Names& /*ended*/) { return running.contains("slow"); });
  };
  EXPECT_TRUE(build.build({build.add("slow"), add_threaded(build, "link", {build.add("object")})}));
  EXPECT_EQ(build.more_arguments(), Words{"-j3"});
}

}  // namespace
}  // namespace tenon::test
