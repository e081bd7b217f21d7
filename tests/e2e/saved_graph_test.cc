// After an edit that planning cannot feel, a build takes its steps from the last build's graph.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/archive.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// The script prints whenever the build is planned.
class SavedGraph : public testing::Test {
 protected:
  SavedGraph() {
    project_.manifest(
        "[native]\nsources = ['lib/*.c']\n[bin.app]\nsources = ['main.c']\n[test.check]\nsources = "
        "['check.c']");
    project_.write("build.star", "def build(ctx):\n    print('planning')\n");
    project_.write("main.c", program_printing("one() + two()", "int one(void), two(void);"));
    project_.write("check.c", "int one(void);\nint main(void) { return one() > 5; }");
    write_unit("one", 1);
    write_unit("two", 20);
  }

  void write_unit(const std::string& name, int value, const std::string& more = "") {
    project_.write("lib/" + name + ".c",
                   more + "\nint " + name + "(void) { return " + std::to_string(value) + "; }\n");
  }

  static size_t count(const std::string& text, const std::string& part) {
    size_t found = 0;
    for (size_t at = 0; (at = text.find(part, at)) != std::string::npos; ++at) {
      ++found;
    }
    return found;
  }

  Project project_;
};

TEST_F(SavedGraph, ServesEditAfterEditWithoutPlanning) {
  EXPECT_TRUE(contains(project_.run().err, "planning"));
  for (const int value : {2, 3, 1}) {
    write_unit("one", value);
    const Result result = project_.run();
    EXPECT_EQ(result.out, std::to_string(20 + value) + "\n");
    EXPECT_TRUE(lacks(result.err, "planning"));
    EXPECT_EQ(count(result.err, "Compiling 1 of 3 C units of app"), value == 1 ? 0 : 1);
  }
  EXPECT_EQ(project_.run().err, "");
}

TEST_F(SavedGraph, ServesASourceThatWasSavedByRenameButNotANewOne) {
  project_.run();
  project_.write("../saved", "int one(void) { return 4; }");
  std::filesystem::rename(project_.path("../saved"), project_.path("lib/one.c"));
  const Result renamed = project_.run();
  EXPECT_EQ(renamed.out, "24\n");
  EXPECT_TRUE(lacks(renamed.err, "planning"));
  project_.write("lib/three.c", "#error new\n");
  EXPECT_TRUE(failed_with(project_.run(), "BLD0001"));
}

TEST_F(SavedGraph, LeavesTheAuditAndWhyRight) {
  project_.build();
  write_unit("one", 2, "int added;");
  EXPECT_TRUE(lacks(project_.build().err, "planning"));
  EXPECT_TRUE(contains(project_.tenon({"why", "app"}).out, "lib/one.c"));
  EXPECT_TRUE(
      contains(project_.tenon({"audit", "app", "--json"}).out, sha256_of(project_.path("lib/one.c"))));
  EXPECT_EQ(project_.start("verify").wait().status, 0);
}

TEST_F(SavedGraph, RepeatsTheWarningsOfOtherUnitsOnceAndDropsAMendedOne) {
  write_unit("one", 1, "#warning first");
  write_unit("two", 20, "#warning second");
  project_.build();
  write_unit("one", 1, "#warning third");
  for (const Result& result : {project_.build(), project_.build()}) {
    EXPECT_TRUE(lacks(result.err, "planning"));
    EXPECT_TRUE(lacks(result.err, "first"));
    EXPECT_EQ(count(result.err, "warning: #warning second"), 1);
    EXPECT_EQ(count(result.err, "warning: #warning third"), 1);
  }
}

TEST_F(SavedGraph, FailureIsExplainedByAPlanAndNothingIsSaidOrRunTwice) {
  project_.build();
  write_unit("one", 1, "#include <absent.h>");
  write_unit("two", 20, "#warning second");
  const Result result = project_.build({"-k", "-v"});
  EXPECT_TRUE(refused(result, "BLD0001"));
  EXPECT_EQ(count(result.err, "-c lib/one.c"), 1);
  EXPECT_EQ(count(result.err, "error[BLD0001]"), 1);
  EXPECT_EQ(count(result.err, "warning: #warning second"), 1);
  write_unit("one", 3);
  EXPECT_EQ(project_.run().out, "23\n");
}

TEST_F(SavedGraph, RunsTheTestsThatAnEditReachesAndRepeatsTheRest) {
  project_.extend_manifest("[test.other]\nsources = ['other.c']\nuses = []");
  project_.write("other.c", "int main(void) { return 0; }");
  project_.test();
  write_unit("one", 2);
  const Result passed = project_.test();
  EXPECT_TRUE(lacks(passed.err, "planning"));
  EXPECT_TRUE(contains(passed.err, "Passed check\n"));
  EXPECT_TRUE(contains(passed.err, "Passed other (cached)"));
  EXPECT_TRUE(contains(passed.err, "2 of 2 tests passed"));
  write_unit("one", 9);
  EXPECT_TRUE(contains(project_.test().err, "1 of 2 tests passed"));
}

TEST_F(SavedGraph, SurvivesTheLossOfTheCache) {
  project_.run();
  project_.use_cache(project_.path("../other cache"));
  project_.run();
  std::filesystem::remove_all(project_.cache() / "blobs");
  write_unit("one", 2);
  EXPECT_EQ(project_.run().out, "22\n");
  EXPECT_TRUE(
      contains(project_.tenon({"audit", "app", "--json"}).out, sha256_of(project_.path("lib/two.c"))));
}

TEST_F(SavedGraph, CommentInAManifestPlansNothingButAKeyAfterAHashSignDoes) {
  project_.run();
  project_.write("tenon.toml", "# first\n\n" + project_.read("tenon.toml") + "  # last\n");
  EXPECT_EQ(project_.run().err, "");
  write_unit("one", 2);
  EXPECT_TRUE(lacks(project_.run().err, "planning"));
  for (const std::string value : {"1", "2"}) {
    project_.manifest("[bin.app]\nsources = ['main.c']\ndefines = [\"A=\\\"#\\\"\", 'VALUE=" + value + "']");
    project_.write("main.c", program_printing("VALUE"));
    EXPECT_EQ(project_.run().out, value + "\n");
  }
}

TEST_F(SavedGraph, CommentDoesNotHideAnEditBesideIt) {
  project_.write("inner/tenon.toml", "[package]\nname = 'inner'\n");
  project_.extend_manifest("[dependencies]\ninner = { path = 'inner' }");
  project_.run();
  project_.write("tenon.toml", project_.read("tenon.toml") + "# last\n");
  write_unit("one", 2);
  EXPECT_EQ(project_.run().out, "22\n");
}

TEST_F(SavedGraph, KeepsNoOptionOfAnEarlierTestRun) {
  project_.write("check.c", program_printing("one()", "int one(void);"));
  project_.test({"--no-capture"});
  write_unit("one", 777);
  const Result result = project_.test();
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(lacks(result.text(), "777"));
}

TEST_F(SavedGraph, SkippedTestIsCountedOnceWhenAnotherFails) {
  project_.extend_manifest("[test.other]\nsources = ['other.c']");
  project_.write("other.c", "int one(void);\nint main(void) { return one() > 5 ? 77 : 0; }");
  project_.test();
  write_unit("one", 9);
  const Result result = project_.test();
  EXPECT_TRUE(contains(result.err, "0 of 2 tests passed, 1 skipped"));
  EXPECT_EQ(count(result.err, "Failed check"), 1);
}

TEST_F(SavedGraph, CommentThatMovesAWarningIsPlanned) {
  project_.manifest("[bin.app]\nsources = ['main.c', 'lib/*.c']\ninclude = ['absent']");
  project_.build();
  project_.write("tenon.toml", "# first\n" + project_.read("tenon.toml"));
  EXPECT_TRUE(contains(project_.build().err, project_.place_of("absent")));
}

TEST_F(SavedGraph, FileThatAScriptReadIsPlannedAgain) {
  project_.write("build.star", "def build(ctx):\n    print('planning', len(ctx.read('lib/one.c')))\n");
  project_.build();
  write_unit("one", 100);
  EXPECT_TRUE(contains(project_.build().err, "planning"));
}

}  // namespace
}  // namespace tenon::test
