// Whatever has happened to a project, a build of it gives what a build from nothing gives.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <thread>
#include <vector>

#include "soak/trial.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

void remove_something_built(Trial& trial) {
  std::vector<Path> paths{"out", "compile_commands.json"};
  for (const auto& entry : fs::recursive_directory_iterator{trial.project().path("out")}) {
    paths.push_back(entry.path().lexically_relative(trial.project().root()));
  }
  std::ranges::sort(paths);
  const Path profile = trial.choices().contains("profile") ? trial.choices().at("profile") : "debug";
  const Path path = trial.one_in(4) ? "out" / profile / "x86_64-linux-gnu/.state" : trial.one_of(paths);
  trial.note("remove " + path.string());
  fs::remove_all(trial.project().path(path));
}

// That build may see any mixture of the states, and so may fail, but must leave nothing that misleads the
// next.
testing::AssertionResult change_during_a_build(Trial& trial) {
  trial.change();
  const Choices at_the_start = trial.choices();
  trial.note("start a build");
  Process build{trial.build_command()};
  trial.wait_a_moment();
  trial.change();
  if (trial.one_in(2)) {
    trial.wait_a_moment();
    trial.choose(at_the_start);
  }
  const Result result = build.wait();
  trial.note("it ends");
  constexpr int worst_refusal = 2;
  return result.status <= worst_refusal ? testing::AssertionSuccess() : trial.failure() << result.text();
}

class Incremental : public testing::TestWithParam<Plan> {};

INSTANTIATE_TEST_SUITE_P(Soak, Incremental, testing::ValuesIn(plans(100)), plan_name);

INSTANTIATE_TEST_SUITE_P(CMake, Incremental, testing::ValuesIn(plans(30, cmake_model())), plan_name);

INSTANTIATE_TEST_SUITE_P(Cxx, Incremental, testing::ValuesIn(plans(12, cxx_model())), plan_name);

INSTANTIATE_TEST_SUITE_P(Modules, Incremental, testing::ValuesIn(plans(20, modules_model())), plan_name);

TEST_P(Incremental, EqualsCleanAfterEveryRandomChange) {
  Trial trial{GetParam()};
  ASSERT_TRUE(trial.builds_right());
  for (unsigned step = 0; step < GetParam().steps; ++step) {
    if (trial.one_in(8)) {
      ASSERT_TRUE(change_during_a_build(trial));
    } else if (trial.one_in(10)) {
      remove_something_built(trial);
      if (trial.one_in(2)) {
        trial.change();
      }
    } else {
      trial.change();
    }
    ASSERT_TRUE(trial.builds_right());
  }
}

TEST(IncrementalGlob, FindsAFileThatReturnsWhileCMakeRuns) {
  Project project;
  project.manifest("[cmake]\n");
  project.write(
      "CMakeLists.txt",
      "cmake_minimum_required(VERSION 3.20)\nset(CMAKE_C_COMPILER_FORCED ON)\nproject(app C)\n"
      "execute_process(COMMAND sleep 1)\nfile(GLOB parts parts/*.c)\nadd_executable(app main.c ${parts})\n");
  project.write("main.c", "extern int part;\nint main(void) { return part; }\n");
  project.write("parts/part.c", "int part;\n");
  ASSERT_EQ(project.build().status, 0);
  project.remove("parts/part.c");
  Process build{project.command_for("build", {})};
  std::this_thread::sleep_for(std::chrono::milliseconds(500));
  project.write("parts/part.c", "int part;\n");
  build.wait();
  ASSERT_EQ(project.build().status, 0);
}

TEST(IncrementalRefusal, ComesWhenAnExcludedIncludeFolderAppears) {
  Project project;
  project.manifest("exclude = ['deep/first/**']\n[bin.app]\nsources = ['main.c']\ninclude = ['deep/first']");
  project.write("deep/other.h", "");
  ASSERT_EQ(project.build().status, 0);
  project.write("deep/first/value.h", "");
  EXPECT_TRUE(refused(project.build(), "PKG0002"));
}

}  // namespace
}  // namespace tenon::test
