// Which tests run, and tests that start programs.

#include <gtest/gtest.h>

#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

TEST_F(Workspace, TestRunsTheTestsOfTheChosenMembersAndBuildsTheirPrograms) {
  EXPECT_EQ(tests_run(Report{in("libs/net", "test", {"--json"})}), Words{"net:unit"});
  EXPECT_FALSE(project_.has(project_.output("app")));
  EXPECT_EQ(tests_run(project_.test_report()), Words{"base:unit"});
  EXPECT_TRUE(project_.has(project_.output("app")));
}

TEST_F(Workspace, PatternsTagsAndShardsChooseTests) {
  extend("libs/net", "[test.slow-one]\nsources = ['test.c']\ntags = ['slow']");
  const auto listed = [&](Words words) {
    words.emplace_back("--list");
    return project_.test(words).out;
  };
  EXPECT_EQ(listed({}), "base:unit\nnet:unit\nnet:slow-one\n");
  EXPECT_EQ(listed({"unit"}), "base:unit\nnet:unit\n");
  EXPECT_EQ(listed({"net:*"}), "net:unit\nnet:slow-one\n");
  EXPECT_EQ(listed({"s*-???"}), "net:slow-one\n");
  EXPECT_EQ(listed({"--tag", "slow"}), "net:slow-one\n");
  EXPECT_EQ(listed({"--skip-tag", "slow", "-p", "net"}), "net:unit\n");
  EXPECT_EQ(listed({"--shard", "1/2"}), "base:unit\nnet:unit\n");
  EXPECT_EQ(listed({"--shard", "2/2"}), "net:slow-one\n");
  EXPECT_FALSE(project_.has(project_.output("tests")));
  EXPECT_EQ(tests_run(project_.test_report({"--shard", "2/2"})), Words{"net:slow-one"});
}

TEST_F(Workspace, FindingNoTestIsAFailureButAnEmptyShardIsNot) {
  EXPECT_TRUE(refused(project_.test({"-p", "app"}), "TST0002"));
  EXPECT_TRUE(refused(project_.test({"--tag", "none"}), "TST0002"));
  EXPECT_TRUE(refused(project_.test({"x*"}), "CLI0001", 2));
  EXPECT_EQ(project_.test({"--shard", "3/3"}).status, 0);
  for (const char* shard : {"0/2", "3/2", "1", "1/2x", "-1/2"}) {
    EXPECT_TRUE(refused(project_.test({std::string{"--shard="} + shard}), "CLI0001", 2)) << shard;
  }
}

TEST_F(Workspace, ArgumentsAfterTheDashesReachTestsAndBenches) {
  project_.write("apps/app/count.c",
                 "#include <stdio.h>\nint main(int count, char **words) { printf(\"last %s\\n\", words[count "
                 "- 1]); }\n");
  extend("apps/app", "[test.t]\nsources = ['count.c']\nargs = ['own']\n[bench.b]\nsources = ['count.c']");
  EXPECT_EQ(project_.test_report({"t"}).only("test")["output"], "last own\n");
  EXPECT_TRUE(contains(project_.test({"t", "-v", "--", "--given"}).err, "last --given"));
  EXPECT_EQ(project_.bench({"--", "-n"}).out, "last -n\n");
}

TEST_F(Workspace, CommandStartsBuiltProgramsAndRunsAgainWhenOneChanges) {
  project_.write("libs/base/check.sh",
                 "test \"$($1)\" = 42 && test \"$($APP)\" = 42 && test \"$(./app)\" = 42\n");
  extend("libs/base",
         "[test.script]\ncommand = ['sh', 'check.sh', '@bin/app:app']\nenv = { APP = '@bin/app:app' }\ndata "
         "= ['@bin/app:app']");
  EXPECT_EQ(tests_run(project_.test_report({"script"})), Words{"base:script"});
  EXPECT_EQ(tests_run(project_.test_report({"script"})), Words{});
  write_function(project_, "libs/net", "net", "base() + 3", {"base"});
  EXPECT_TRUE(failed_with(project_.test({"script"}), "TST0001"));
}

TEST_F(Workspace, CommandMayBeAProgramOrAScriptOfThePackage) {
  project_.write("apps/app/tests/check.sh", "#!/bin/sh\napp | grep 42\n");
  extend("apps/app",
         "[test.itself]\ncommand = ['@bin/app']\n[test.script]\ncommand = ['tests/check.sh']\ndata = "
         "['@bin/app']\n"
         "[test.line]\ncommand = ['sh', '-c', '@bin/app | grep 42']");
  EXPECT_EQ(project_.test_report({"-p", "app"}).tests(),
            (Words{"itself passed", "line passed", "script passed"}));
}

TEST_F(Workspace, CommandThatCannotWorkIsRefusedAtItsLine) {
  const auto try_keys = [&](const std::string& keys) {
    member("apps/app", "[test.t]\n" + keys + "\n[bin.app]\nsources = ['main.c']");
    const Result result = project_.test({"t"});
    EXPECT_TRUE(contains(result.err, "apps/app/tenon.toml:4:")) << keys;
    return result;
  };
  project_.write("apps/app/main.c", program_printing("1"));
  EXPECT_TRUE(refused(try_keys("command = ['@bin/ap']"), "PKG0021"));
  EXPECT_TRUE(refused(try_keys("command = ['no-such-interpreter']"), "ENV0006", 2));
  EXPECT_TRUE(refused(try_keys("command = ['tests/none.sh']"), "PKG0002"));
  EXPECT_TRUE(refused(try_keys("command = ['sh']\nsources = ['main.c']"), "PKG0002"));
}

TEST_F(Workspace, RunWithEveryTestCachedSaysTheSameAndStillNoticesChanges) {
  project_.write("libs/base/input.txt", "good");
  extend("libs/base", "[test.input]\ncommand = ['grep', 'good', 'input.txt']");
  ASSERT_EQ(project_.test().status, 0);
  const std::string again = project_.test().err;
  EXPECT_TRUE(contains(again, "Passed base:input (cached)\n"));
  EXPECT_TRUE(contains(again, "3 of 3 tests passed"));
  EXPECT_TRUE(lacks(project_.test({"--rerun"}).err, "(cached)"));
  EXPECT_TRUE(failed_with(project_.test({"--", "--no-such-option"}), "TST0001"));
  ASSERT_EQ(project_.test().status, 0);
  project_.write("libs/base/input.txt", "evil");
  EXPECT_TRUE(failed_with(project_.test(), "TST0001"));
}

TEST_F(Workspace, TestsThatAreNeverCachedRunEachTime) {
  extend("libs/base",
         "[test.free]\ncommand = ['true']\nsandbox = false\n[test.skip]\ncommand = ['sh', '-c', 'exit 77']");
  ASSERT_EQ(project_.test({"free", "skip"}).status, 0);
  for (const char* name : {"free", "free", "free", "skip", "skip", "skip"}) {
    EXPECT_TRUE(contains(project_.test({name}).err, "1 step ran")) << name;
  }
}

}  // namespace
}  // namespace tenon::test
