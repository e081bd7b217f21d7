// How steps are scheduled, and what failures and signals leave behind.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <string>

#include "support/gate.h"
#include "support/project.h"

namespace tenon::test {
namespace {

TEST(Jobs, StepsRunSideBySideUpToTheLimit) {
  for (const std::size_t jobs : {1U, 3U}) {
    Project project;
    for (const std::string name : {"a", "b", "c", "d", "e"}) {
      project.write("slow_" + name + ".c", "int " + name + ";\n");
    }
    Gate gate;
    project.wrap_compile_of("slow_*.c", gate.command() + R"(cc "$@")");
    Process build = project.start("build", {"-j", std::to_string(jobs)});
    ASSERT_TRUE(eventually([&] { return gate.waiting().size() >= jobs; }));
    std::size_t most = 0;
    ASSERT_TRUE(eventually([&] {
      most = std::max(most, gate.waiting().size());
      gate.release();
      return !build.running();
    }));
    EXPECT_EQ(most, jobs);
    EXPECT_EQ(build.wait().status, 0);
  }
}

TEST(Failure, FirstOneStopsTheBuild) {
  Project project;
  project.write("bad1.c", "#error one\n");
  project.write("bad2.c", "#error two\n");
  EXPECT_EQ(project.build_report({"-j", "1"}, 1).failed().size(), 1U);
}

TEST(Failure, KeepGoingRunsAllThatDoesNotNeedTheFailedSteps) {
  Project project;
  project.write("bad1.c", "#error one\n");
  project.write("bad2.c", "#error two\n");
  project.write("good/main.c", program_printing("5"));
  project.extend_manifest("[bin.good]\nsources = ['good/main.c']");
  const Report report = project.build_report({"-j", "1", "-k"}, 1);
  EXPECT_EQ(report.failed(), (Words{"bad1.c", "bad2.c"}));
  EXPECT_EQ(report.only("summary")["errors"], "2");
  EXPECT_EQ(project.execute({project.output("good")}).out, "5\n");
  EXPECT_FALSE(project.has(project.output("app")));
}

TEST(Failure, IsTriedAgainAtTheNextBuild) {
  Project project;
  project.write("value.h", "#error broken\n");
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
}

TEST(Failure, LeavesTheLastGoodOutputWhole) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  const std::string good = read_file(project.output());
  for (const char* header : {"#error broken\n", "int missing(void);\n#define VALUE missing()\n"}) {
    project.write("value.h", header);
    EXPECT_EQ(project.build().status, 1);
    EXPECT_TRUE(same_bytes(read_file(project.output()), good));
  }
}

TEST(Failure, OfTheLinkNamesTheMissingSymbol) {
  Project project;
  project.write("value.h", "int defined_nowhere(void);\n#define VALUE defined_nowhere()\n");
  const Result result = project.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "defined_nowhere"));
}

TEST(Failure, OfACompilerThatIsKilledIsReportedAndNotStored) {
  Project project;
  project.wrap_compile_of("main.c", R"(cc "$@"; kill -KILL $$)");
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
}

// A build that is held in the compile of main.c, with half of an object written.
class Signal : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project_.use_sandbox(GetParam());
    project_.wrap_compile_of("main.c", "echo half > out/new/unit.o\n" + gate_.command() + R"(cc "$@")");
  }

  pid_t held_step() {
    gate_.wait_for_step();
    return gate_.waiting().at(0);
  }

  void expect_the_next_build_to_compile_afresh() {
    gate_.open();
    EXPECT_EQ(project_.build_report().ran("compile"), Words{"main.c"});
    EXPECT_EQ(project_.run().out, "1\n");
    EXPECT_EQ(project_.tenon({"cache", "verify"}).status, 0);
  }

  Project project_;
  Gate gate_;
};

INSTANTIATE_TEST_SUITE_P(Each, Signal, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(Signal, InterruptStopsEveryProcessAndStoresNoPartialOutput) {
  Process build = project_.start("build");
  const pid_t step = held_step();
  build.send(SIGINT);
  EXPECT_EQ(build.wait().signal, SIGINT);
  EXPECT_TRUE(eventually([step] { return !is_alive(step); }));
  expect_the_next_build_to_compile_afresh();
}

TEST_P(Signal, InterruptKeepsWhatHadFinished) {
  project_.write("quick.c", "int quick;\n");
  Process build = project_.start("build", {"-j", "2", "--json"});
  build.wait_for_text("quick.c\"");
  held_step();
  build.send(SIGINT);
  EXPECT_EQ(build.wait().signal, SIGINT);
  expect_the_next_build_to_compile_afresh();
}

TEST_P(Signal, KillTakesTheStepWithIt) {
  Process build = project_.start("build");
  const pid_t step = held_step();
  build.send(SIGKILL);
  EXPECT_EQ(build.wait().signal, SIGKILL);
  EXPECT_TRUE(eventually([step] { return !is_alive(step); }));
  expect_the_next_build_to_compile_afresh();
}

TEST_P(Signal, SuspendPausesTheStepUntilTheBuildGoesOn) {
  Process build = project_.start("build");
  const pid_t step = held_step();
  build.send(SIGTSTP);
  ASSERT_TRUE(eventually([&] { return is_paused(build.id()) && is_paused(step); }));
  build.send(SIGCONT);
  ASSERT_TRUE(eventually([step] { return !is_paused(step); }));
  gate_.open();
  EXPECT_EQ(build.wait().status, 0);
  EXPECT_EQ(project_.execute({project_.output()}).out, "1\n");
}

TEST(BusyProgram, CanBeRebuiltWhileItRuns) {
  Project project;
  project.write("value.h", "#include <unistd.h>\n#define VALUE (fputs(\"waiting\", stderr), pause())\n");
  ASSERT_EQ(project.build().status, 0);
  Command old_program;
  old_program.words = {project.output()};
  Process running{old_program};
  running.wait_for_text("waiting");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  EXPECT_TRUE(running.running());
}

// A program that is run while any process still has it open for writing fails with ETXTBSY.
TEST(BusyProgram, HundredRestoredFromTheCacheAllStart) {
  Project project;
  project.write("main.c", "int main(void) { return ID < 0; }\n");
  project.manifest("");
  for (int id = 0; id < 100; ++id) {
    const std::string number = std::to_string(id);
    project.extend_manifest("[test.t" + number +
                            "]\nsources = ['main.c']\ndata = ['value.h']\ndefines = ['ID=" + number + "']");
  }
  ASSERT_EQ(project.test().status, 0);
  project.clean();
  project.write("value.h", "other data, so that each test runs again\n");
  const Report report = project.test_report({"-j", "16"});
  EXPECT_EQ(report.ran("link"), Words{});
  EXPECT_EQ(report.ran("test").size(), 100U);
}

}  // namespace
}  // namespace tenon::test
