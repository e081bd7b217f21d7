// How often a test runs, what it may end as, what it leaves, and what Tenon says while it runs.

#include <gtest/gtest.h>

#include <csignal>
#include <string>

#include "e2e/xml.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

void add_test(const Project& project, const std::string& name, const std::string& body,
              const std::string& keys = {}) {
  project.extend_manifest("[test." + name + "]\nsources = ['tests/" + name + ".c']\n" + keys);
  project.write("tests/" + name + ".c",
                "#include <fcntl.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/stat.h>\n"
                "#include <unistd.h>\nint main(void) { " +
                    body + " }\n");
}

// A test that counts its runs outside the sandbox, in `run`, and prints that number.
void add_counting_test(const Project& project, const std::string& status, const std::string& keys = {}) {
  add_test(project, "unit",
           R"(int fd = open(getenv("COUNT"), O_WRONLY | O_CREAT | O_APPEND, 0644); write(fd, "x", 1);
              long run = lseek(fd, 0, SEEK_END); printf("run %ld\n", run); return )" +
               status + ";",
           "sandbox = false\nenv = { COUNT = '" + project.path("../count").string() + "' }\n" + keys);
}

TEST(TestRuns, RerunRunsACachedTestAndReplacesItsResult) {
  Project project;
  add_test(project, "unit", R"(unsigned long n; getentropy(&n, sizeof n); printf("%lu", n);)");
  const std::string first = project.test_report().only("test")["output"];
  const std::string second = project.test_report({"--rerun"}).only("test")["output"];
  EXPECT_NE(first, second);
  const Record third = project.test_report().only("test");
  EXPECT_EQ(third["cached"], "true");
  EXPECT_EQ(third["output"], second);
  EXPECT_EQ(third["package"], "app");
}

TEST(TestRuns, AFailedRerunLeavesNoPassBehind) {
  Project project;
  // The limit on a file's size reaches the test, and is in no key.
  add_test(project, "unit", R"(return ftruncate(open("big", O_WRONLY | O_CREAT, 0644), 1L << 30);)");
  ASSERT_EQ(project.test().status, 0);
  project.command().words = {need_program("prlimit"), "--fsize=100000000"};
  EXPECT_EQ(project.test_report().only("test")["cached"], "true");
  EXPECT_EQ(project.test({"--rerun"}).status, 1);
  EXPECT_EQ(project.test().status, 1);
  project.clean();
  EXPECT_EQ(project.test().status, 1);
}

TEST(TestRuns, AFailedRerunAlsoEndsThePassOfAnotherCheckout) {
  Project project;
  add_test(project, "unit", R"(return ftruncate(open("big", O_WRONLY | O_CREAT, 0644), 1L << 30);)");
  const Words elsewhere{"--out", "../elsewhere"};
  for (int run = 0; run < 3; ++run) ASSERT_EQ(project.test(elsewhere).status, 0);
  project.command().words = {need_program("prlimit"), "--fsize=100000000"};
  ASSERT_EQ(project.test(elsewhere).status, 0);
  ASSERT_EQ(project.test({"--rerun"}).status, 1);
  EXPECT_EQ(project.test(elsewhere).status, 1);
}

TEST(TestRuns, ASkipAfterAFailureShowsTheFailure) {
  Project project;
  add_counting_test(project, "run == 1 ? 1 : 77", "retries = 1");
  const Result result = project.test();
  for (const char* text : {"TST0003", "was skipped in attempt 2", "run 1\n"})
    EXPECT_TRUE(contains(result.err, text));
}

TEST(TestRuns, AShellScriptWithCrlfEndsAsACleanOneDoes) {
  Project project;
  project.extend_manifest(
      "[test.direct]\ncommand = ['check.sh']\n[test.named]\ncommand = ['bash', '-u', 'check.sh']");
  project.write("check.sh", "\xEF\xBB\xBF#!/bin/bash\r\nset -e\r\nfalse\r\necho done\r\n");
  EXPECT_TRUE(contains(project.test().err, "0 of 2 tests passed"));
  project.write("check.sh", "#!/bin/sh\r\nset -e\r\nif true; then\r\n  true\r\nfi\r\n");
  EXPECT_EQ(project.test().status, 0);
}

TEST(TestRuns, AScriptThatMissesAFileIsToldOfData) {
  Project project;
  project.extend_manifest("[test.script]\ncommand = ['check.sh']");
  project.write("check.sh", ". ./helper.sh\n");
  project.write("helper.sh", "true\n");
  EXPECT_TRUE(contains(line_with(project.test().err, "help:"), "`data`"));
}

TEST(TestRuns, RepeatRunsThatOftenAndNamesTheRunThatFailed) {
  Project project;
  add_counting_test(project, "run == 7", "retries = 3");
  EXPECT_EQ(project.test({"--repeat", "4"}).status, 0);
  EXPECT_EQ(project.read("../count"), "xxxx");
  const Result result = project.test({"--repeat", "50"});
  EXPECT_TRUE(failed_with(result, "TST0001"));
  EXPECT_TRUE(contains(result.err, "in run 3 of 50"));
  EXPECT_EQ(project.read("../count").size(), 7U);
}

TEST(TestRuns, APassOnARetryIsFlakyAndShowsTheFailures) {
  Project project;
  add_counting_test(project, "run % 3", "retries = 2");
  const Result result = project.test({"--junit", "../tests.xml"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "run 1\nrun 2\nwarning[TST0003]"));
  EXPECT_TRUE(contains(result.err, "1 of 1 test passed, 1 flaky"));
  EXPECT_EQ(ask_xml(project, "../tests.xml",
                    "concat(//@failures, count(//flakyFailure), //flakyFailure/system-out)"),
            "02run 1\n");
  const Record event = project.test_report().only("test");
  EXPECT_EQ(event["outcome"], "flaky");
  EXPECT_EQ(event["failedAttempts/1/output"], "run 5\n");
  EXPECT_FALSE(project.has(project.output("tests/unit@failed")));
}

TEST(TestRuns, ATestThatFailsEveryRetryFails) {
  Project project;
  add_counting_test(project, "1", "retries = 2");
  EXPECT_TRUE(contains(project.test().err, "failed with status 1 in the last of 3 attempts"));
  EXPECT_EQ(project.read("../count"), "xxx");
}

TEST(TestRuns, Status77SkipsAndIsAskedAgainEachTime) {
  Project project;
  add_test(project, "gpu", R"(puts("no device"); return 77;)", "retries = 2");
  const Result result = project.test({"--junit", "../tests.xml"});
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "Skipped gpu (no device)"));
  EXPECT_TRUE(contains(result.err, "0 of 1 test passed, 1 skipped"));
  EXPECT_EQ(ask_xml(project, "../tests.xml", "concat(//@skipped, //testcase/@classname, //skipped/@message)"),
            "1appno device");
  const Report again = project.test_report();
  EXPECT_EQ(again.tests(), Words{"gpu skipped"});
  EXPECT_EQ(again.ran("test"), Words{"gpu"});
  EXPECT_EQ(project.test_report({"--profile", "coverage"}).only("coverage")["covered"], "1");
}

TEST(TestRuns, NoCaptureShowsLinesWhileTheTestRuns) {
  Project project;
  add_test(project, "unit", R"(printf("first\nopen"); fflush(stdout); pause();)");
  Process tenon = project.start("test", {"--no-capture"});
  tenon.wait_for_text("unit | first\n");
  tenon.wait_for_text("unit | open\n");
  EXPECT_TRUE(tenon.running());
}

TEST(TestRuns, NoCaptureShowsAllOutputOnceAlsoFromTheCache) {
  Project project;
  add_test(project, "good", R"(for (int i = 0; i < 400000; ++i) printf("%d\n", i);)");
  add_test(project, "bad", R"(printf("broken"); return 1;)");
  const std::string first = project.test({"--no-capture"}).err;
  EXPECT_TRUE(first.find("good | 399998\ngood | 399999\n") != std::string::npos);
  EXPECT_NE(first.find("bad | broken\n"), std::string::npos);
  EXPECT_EQ(first.find("broken"), first.rfind("broken"));
  EXPECT_NE(project.test({"--no-capture", "good"}).err.find("399999\n    Passed good (cached)"),
            std::string::npos);
}

TEST(TestRuns, AFailedTestsFilesAreKeptUntilItPasses) {
  Project project;
  project.write("mode", "1");
  add_test(
      project, "unit",
      R"(char name[2] = {fgetc(fopen("mode", "r"))}; fputs("why", fopen(name, "w")); return name[0] != '0';)",
      "data = ['mode']");
  const Path kept = project.output("tests/unit@failed");
  EXPECT_TRUE(contains(project.test().err,
                       "its files are kept in " + kept.lexically_relative(project.root()).string()));
  EXPECT_EQ(project.build().status, 0);
  EXPECT_EQ(project.read(kept / "1"), "why");
  project.write("mode", "2");
  EXPECT_EQ(project.test_report({}, 1).only("test")["kept"], kept.string());
  EXPECT_FALSE(project.has(kept / "1"));
  EXPECT_TRUE(project.has(kept / "2"));
  // The second pass comes from the cache.
  for (const char* mode : {"0", "1", "0", "1"}) {
    project.write("mode", mode);
    project.test();
    EXPECT_EQ(project.has(kept), *mode == '1');
  }
  project.clean();
  EXPECT_FALSE(project.has("out"));
}

TEST(TestRuns, KeptFilesMayBeAnythingAndAreBounded) {
  Project project;
  project.write("../precious/file", "mine");
  add_test(
      project, "unit",
      R"(mkdir("shut", 0700); write(open("shut/secret", O_WRONLY | O_CREAT, 0), "s", 1); chmod("shut", 0);
              mkfifo("pipe", 0600); ftruncate(open("huge", O_WRONLY | O_CREAT, 0644), 1L << 30);
              symlink(getenv("TARGET"), "link"); return 1;)",
      "env = { TARGET = '" + project.path("../precious").string() + "' }");
  project.use_ordinary_user();
  const Path kept = project.output("tests/unit@failed");
  for (int round = 0; round < 2; ++round)
    EXPECT_TRUE(contains(project.test().err, "but for some that were too large"));
  EXPECT_EQ(project.read(kept / "shut/secret"), "s");
  EXPECT_TRUE(std::filesystem::is_symlink(kept / "link"));
  EXPECT_FALSE(project.has(kept / "huge"));
  project.clean();
  EXPECT_FALSE(project.has("out"));
  EXPECT_EQ(project.read("../precious/file"), "mine");
}

TEST(TestRuns, ACancelledRunNamesWhatWasRunningAndWritesItsReport) {
  Project project;
  const std::string mark = unique_word();
  for (const char* name : {"one", "two"}) {
    add_test(
        project, name,
        R"(puts("got this far"); fflush(stdout); execl("/bin/sh", "sh", "-c", "kill -STOP $$", getenv("MARK"), NULL);)",
        "retries = 2\nenv = { MARK = '" + mark + "' }");
  }
  ASSERT_EQ(project.build({"one", "two"}).status, 0);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) {
    Process tenon = project.start("test", {"-j1", "--junit", "../tests.xml"});
    ASSERT_TRUE(eventually([&] { return !processes_with(mark).empty(); }));
    tenon.send(signal);
    const Result result = tenon.wait();
    EXPECT_EQ(result.signal, signal);
    EXPECT_TRUE(contains(result.err, "got this far\nerror[TST0004]: the test '"));
    EXPECT_EQ(ask_xml(project, "../tests.xml",
                      "concat(//@errors, count(//error[@type='interrupted']), //system-out)"),
              "22got this far\n");
  }
}

TEST(TestRuns, WithoutATerminalALongStepSaysThatItIsRunning) {
  Project project;
  add_test(project, "slow", "pause();");
  project.start("test").wait_for_text("Waiting for test slow, still running after ");
}

}  // namespace
}  // namespace tenon::test
