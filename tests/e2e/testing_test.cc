// `tenon test` and `tenon bench`: what a test is given, how it is judged, and when it runs again.

#include <gtest/gtest.h>

#include <string>

#include "support/archive.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Adds a table, such as "test.unit", whose program is a line of shell script. Only its built-ins are at hand.
void add_script(const Project& project, const std::string& table, const std::string& script,
                const std::string& keys = {}) {
  project.write("tests/shell.c",
                "#include <unistd.h>\nint main(int argc, char** argv) {\n"
                "  return execl(\"/bin/sh\", \"sh\", \"-c\", argv[argc - 1], (char*)0);\n}\n");
  project.extend_manifest("[" + table + "]\nsources = ['tests/shell.c']\nargs = ['" + script + "']\n" + keys);
}

TEST(Tests, EachIsJudgedByItsExitStatus) {
  Project project;
  add_script(project, "test.good", "exit 0");
  add_script(project, "test.bad", "exit 3");
  add_script(project, "test.killed", "kill -KILL $$");
  EXPECT_EQ(project.test_report({"-k"}, 1).tests(), (Words{"bad failed", "good passed", "killed failed"}));
  EXPECT_TRUE(project.has(project.output("tests/good")));
}

TEST(Tests, NamesPickWhichRun) {
  Project project;
  add_script(project, "test.good", "exit 0");
  add_script(project, "test.bad", "exit 1");
  EXPECT_EQ(project.test_report({"good"}).tests(), Words{"good passed"});
  const Result unknown = project.test({"goood"});
  EXPECT_TRUE(refused(unknown, "CLI0001", 2));
}

TEST(Tests, OutputOfAFailingOneIsShown) {
  Project project;
  add_script(project, "test.unit", "echo out $((6 * 7)); echo err $((7 * 8)) >&2; exit 1");
  const Result result = project.test();
  EXPECT_TRUE(failed_with(result, "TST0001"));
  EXPECT_TRUE(contains(result.text(), "out 42"));
  EXPECT_TRUE(contains(result.text(), "err 56"));
}

TEST(Tests, OutputOfAPassingOneIsShownWhenVerboseEvenFromTheCache) {
  Project project;
  add_script(project, "test.unit", "echo out $((6 * 7))");
  const Result quiet = project.test();
  EXPECT_EQ(quiet.status, 0);
  EXPECT_TRUE(lacks(quiet.text(), "out 42"));
  EXPECT_TRUE(contains(project.test({"-v"}).text(), "out 42"));
}

TEST(Tests, MuchOutputBlocksNothing) {
  Project project;
  add_script(project, "test.unit", "printf %01000000d 0; printf %01000000d 0 >&2");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

TEST(Tests, PassIsRememberedUntilItsDataChanges) {
  Project project;
  project.write("data/answer.txt", "yes\n");
  add_script(project, "test.unit", "read answer < data/answer.txt; test $answer = yes",
             "data = ['data/*.txt']");
  EXPECT_EQ(project.test_report().ran("test").size(), 1U);
  const Report again = project.test_report();
  EXPECT_EQ(again.ran(), Words{});
  EXPECT_EQ(again.tests(), Words{"unit passed"});
  project.write("data/answer.txt", "no\n");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST(Tests, FailureIsNeverRemembered) {
  Project project;
  add_script(project, "test.unit", "exit 1");
  EXPECT_EQ(project.test_report({}, 1).failed("test").size(), 1U);
  EXPECT_EQ(project.test_report({}, 1).failed("test").size(), 1U);
}

TEST(Tests, WorkingFolderIsFreshWritableAndHoldsOnlyTheData) {
  Project project;
  project.write("input.txt", "original\n");
  add_script(project, "test.unit",
             "echo holds: *; echo made > made.txt && echo changed > input.txt && echo > $TMPDIR/t && echo "
             "wrote $((6 * 7));"
             " exit 1",
             "data = ['input.txt']");
  for (int round = 0; round < 2; ++round) {
    const Result result = project.test();
    EXPECT_TRUE(contains(result.text(), "holds: input.txt\n"));
    EXPECT_TRUE(contains(result.text(), "wrote 42"));
  }
  EXPECT_EQ(project.read("input.txt"), "original\n");
  EXPECT_FALSE(project.has("made.txt"));
}

TEST(Tests, DataOfATreeLiesAtItsPathWithinTheTree) {
  Project project;
  write_archive(project.path("../tree.tar.gz"), {{"top/samples/one.txt", "1\n"}});
  add_script(project, "test.unit", "test -f samples/one.txt", "data = ['@tree/samples/*']");
  project.extend_manifest("[native.vendor]\ntree = { path = '../tree.tar.gz' }");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

TEST(Tests, EnvReachesTheProgramAndItsKey) {
  Project project;
  const std::string manifest = project.read("tenon.toml");
  add_script(project, "test.unit", "test $MODE = fast", "env = { MODE = 'fast' }");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
  project.write("tenon.toml", manifest);
  add_script(project, "test.unit", "test $MODE = fast", "env = { MODE = 'slow' }");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST(Tests, ProcAndDevAreAtHand) {
  Project project;
  add_script(project, "test.unit",
             "read line < /proc/self/status && echo > /dev/null && true < /dev/urandom");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

TEST(Tests, OneThatOverrunsItsTimeoutIsEnded) {
  Project project{"probe"};
  const std::string mark = unique_word();
  project.extend_manifest("args = ['linger', '" + mark + "']\ntimeout = 1");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"probe timeout"});
  EXPECT_EQ(processes_with(mark).size(), 0U);
}

TEST(Tests, OneWithoutASandboxIsUnconfinedAndAlwaysRuns) {
  Project project{"probe"};
  project.write("../outside.txt", "");
  project.extend_manifest("args = ['append', '" + project.path("../outside.txt").string() +
                          "']\nsandbox = false");
  EXPECT_EQ(project.test().status, 0);
  EXPECT_EQ(project.test().status, 0);
  EXPECT_EQ(project.read("../outside.txt"), "\n\n");
}

TEST(Tests, UseTheirPackagesLibraryAndRunAgainWhenItChanges) {
  Project project;
  project.manifest("[native]\nsources = ['lib.c']\n[test.unit]\nsources = ['unit.c']");
  project.write("unit.c", "int answer(void);\nint main(void) { return answer() != 42; }\n");
  project.write("lib.c", "int answer(void) { return 42; }\n");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
  project.write("lib.c", "int answer(void) { return 41; }\n");
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST(Benches, ShowTheirOutputAndAlwaysRun) {
  Project project;
  add_script(project, "bench.speed", "echo took $((6 * 7))");
  const Result first = project.bench();
  EXPECT_EQ(first.status, 0);
  EXPECT_TRUE(contains(first.text(), "took 42"));
  const Report again{project.bench({"--json"})};
  EXPECT_EQ(again.ran("compile"), Words{});
  EXPECT_EQ(again.ran("bench").size(), 1U);
}

TEST(Benches, ThatFailFailTheCommandButAreNoTests) {
  Project project;
  add_script(project, "bench.speed", "exit 1");
  add_script(project, "test.unit", "exit 0");
  EXPECT_EQ(project.bench().status, 1);
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

}  // namespace
}  // namespace tenon::test
