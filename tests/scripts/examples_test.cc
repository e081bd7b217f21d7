// The examples that have a script build from their unpatched archives, for this machine and for another.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

void expect_example_to_print(const std::string& example, const std::string& target, const Words& arguments,
                             const std::string& expected) {
  Project project{Example{example}};
  prepare_to_run(project, target);
  Words words{"--target", target, "--"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  EXPECT_EQ(printed(project.run(words)), expected);
  EXPECT_TRUE(project.build_report({"--target", target}).all("action").empty());
}

class Sqlite : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Sqlite, testing::Values(x86_linux, windows), target_name);

TEST_P(Sqlite, BuildsWithItsGeneratorsAndAnswersAQuery) {
  need_program("tclsh");
  expect_example_to_print("sqlite", GetParam(), {":memory:", "select sqlite_version(), 6*7"}, "3.40.1|42\n");
}

class OwnBuild : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, OwnBuild, testing::Values(x86_linux, arm_linux), target_name);

TEST_P(OwnBuild, LibffiFromItsConfigureScriptCallsAFunction) {
  need_program("make");
  expect_example_to_print("libffi", GetParam(), {}, "scale(12, 3.5) = 42\n");
}

TEST_P(OwnBuild, ZstdFromItsCMakeFilesUndoesWhatItCompressed) {
  need_program("cmake");
  need_program("make");
  expect_example_to_print("zstd-cmake", GetParam(), {}, "zstd 1.5.4 restored 100000 bytes\n");
}

}  // namespace
}  // namespace tenon::test
