// `why` names what changed for each step that ran, with the root causes first.

#include <gtest/gtest.h>

#include "audited.h"
#include "link/tools.h"

namespace tenon::test {
namespace {

// Without the line that says when.
std::string why_after_a_build(Project& project, Words words = {}) {
  project.build();
  words.insert(words.begin(), "why");
  const std::string text = printed(project.tenon(words));
  return text.substr(text.find("\n\n") + 2);
}

TEST(Why, NamesTheEditedHeaderAndThenWhatFollowedFromIt) {
  Project project;
  project.write("other.c", "int other;\n");
  EXPECT_TRUE(refused(project.tenon({"why"}), "AUD0001"));
  EXPECT_TRUE(why_after_a_build(project).starts_with("no earlier build here had the step\n"));
  project.write("value.h", "#define VALUE 2\n");
  const std::string reasons =
      "value.h changed\n    compile main.c\nand from those followed\n    link app, after compile main.c\n";
  EXPECT_EQ(why_after_a_build(project), reasons);
  // A build with nothing to do leaves the answer as it was.
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(why_after_a_build(project), reasons);

  const std::vector<Record> steps = Report(project.tenon({"why", "--json"})).all("why");
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(steps[0]["causes/0/path"], "value.h");
  EXPECT_EQ(steps[1]["root"], "false");
}

TEST(Why, NamesAHeaderThatAppearedAndOneThatWent) {
  Project project;
  project.write("main.c", program_printing("FOUND",
                                           "#if __has_include(\"opt.h\")\n#define FOUND 1\n#else\n"
                                           "#define FOUND 0\n#endif"));
  EXPECT_EQ(project.run().out, "0\n");
  project.write("opt.h", "");
  EXPECT_TRUE(why_after_a_build(project).starts_with("opt.h appeared\n    compile main.c\n"));
  EXPECT_EQ(project.run().out, "1\n");
  project.remove("opt.h");
  EXPECT_TRUE(
      why_after_a_build(project).starts_with("opt.h was removed\n    compile main.c (from a cache)\n"));
}

TEST(Why, NamesAFlagAToolAndANewInput) {
  Project project;
  const Path compiler = project.wrap_compile_of("main.c", "cc \"$@\"");
  must(project.build());
  project.extend_manifest("defines = ['MORE=1']");
  EXPECT_TRUE(why_after_a_build(project).starts_with("the command gained -DMORE=1\n    compile main.c\n"));

  write_file(compiler, read_file(compiler) + "# upgraded\n");
  EXPECT_TRUE(contains(why_after_a_build(project), "the tool " + compiler.string() + " changed\n"));

  project.write("new.c", "int added;\n");
  EXPECT_EQ(why_after_a_build(project),
            "no earlier build here had the step\n    compile new.c\n"
            "and from those followed\n    link app, after compile new.c\n");
}

TEST(Why, APathPicksTheStepsForItOrBecauseOfIt) {
  Project project;
  project.write("other.c", "int other = 1;\n");
  project.write("still.c", "int still;\n");
  must(project.build());
  project.write("other.c", "int other = 2;\n");
  project.write("value.h", "#define VALUE 2\n");
  const std::string link = "and from those followed\n    link app, after compile main.c and 1 more\n";
  EXPECT_EQ(why_after_a_build(project, {"value.h"}), "value.h changed\n    compile main.c\n" + link);
  EXPECT_EQ(why_after_a_build(project, {"./other.c"}), "other.c changed\n    compile other.c\n" + link);
  EXPECT_EQ(why_after_a_build(project, {project.output()}), why_after_a_build(project));
  EXPECT_TRUE(why_after_a_build(project, {"still.c"}).starts_with("Nothing ran"));
  EXPECT_TRUE(refused(project.tenon({"why", "absent.c"}), "AUD0004"));
  project.remove("still.c");
  EXPECT_EQ(why_after_a_build(project, {"still.c"}), "still.c is no longer an input\n    link app\n");
}

TEST(Why, NamesAnotherToolchainAndNotItsEveryFlag) {
  Project project;
  must(project.build());
  project.use_toolchain("zig");
  EXPECT_TRUE(
      contains(why_after_a_build(project), "the tool is now out/toolchain/bin/zig, not /usr/bin/cc\n"));
}

TEST(Why, SaysThatAVariableChangedButShowsAndKeepsNoValue) {
  Project project;
  project.write("build.star", R"(def build(ctx):
    ctx.run([ctx.host_tool("touch"), "@gen/a.c"], outputs = ["a.c"], env = {"TOKEN": ctx.env("TOKEN")})
    ctx.native(sources = ["@gen/a.c"])
)");
  project.set_env("TOKEN", "hunter1");
  must(project.build());
  project.set_env("TOKEN", "hunter2");
  const std::string why = why_after_a_build(project);
  EXPECT_TRUE(contains(why, "the environment gained TOKEN=sha256:"));
  EXPECT_TRUE(
      lacks(why + printed(project.tenon({"audit", "--json"})) + read_file(project.output(".audit/last")),
            "hunter"));
}

TEST(Why, ExplainsAStepThatFailedAndItsNextTry) {
  Project project;
  must(project.build());
  project.write("value.h", "#error broken\n");
  EXPECT_EQ(why_after_a_build(project), "value.h changed\n    compile main.c (failed)\n");
  EXPECT_EQ(why_after_a_build(project), "the step failed the last time\n    compile main.c (failed)\n");
}

}  // namespace
}  // namespace tenon::test
