// A faulty script ends with a diagnostic that names its line.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

struct Fault {
  const char* name;
  const char* body;  // the line to be named ends with `# here`
  const char* code;
  const char* told;  // part of the message
};

constexpr Fault faults[] = {
    {"Failing", "    fail('no luck')  # here", "BLD0002", "no luck"},
    {"BadSyntax", "    x = = 1  # here", "BLD0002", "="},
    {"EndlessLoop", "    for _ in range(1 << 62): pass  # here", "BLD0002", "steps"},
    {"HugeAllocation", "    x = 'x' * (1 << 40)  # here", "BLD0002", "memory"},
    {"EndlessAllocation", "    x = ['x' * 1000000 + str(n) for n in range(1 << 62)]  # here", "BLD0002",
     "memory"},
    {"Recursion", "    build(ctx)  # here", "BLD0002", "build"},
    {"MisspeltKey", "    ctx.native(private_includes = ['.'])  # here", "BLD0002", "private_include"},
    {"StringForAList", "    ctx.native(sources = 'main.c')  # here", "BLD0002", "sources"},
    {"MissingFile", "    ctx.read('absent.txt')  # here", "PKG0002", "absent.txt"},
    {"GlobOfGeneratedFiles", "    ctx.glob('@gen/*')  # here", "BLD0002", "@gen"},
    {"UnknownTree", "    ctx.vendor_dir('absent')  # here", "PKG0002", "absent"},
    {"WritingOutOfGen", "    ctx.write('../a.h', '')  # here", "BLD0002", "../a.h"},
    {"EmptyCommand", "    ctx.run([], stdout = 'a.h')  # here", "BLD0002", "command"},
    {"MissingHostTool", "    ctx.host_tool('no-such-program')  # here", "BLD0002", "no-such-program"},
    {"UnwrittenOutput", "    ctx.run([ctx.host_tool('true')], outputs = ['a.h'])  # here", "BLD0007", "a.h"},
    {"TwoTextsForOneFile", "    ctx.write('a.h', '1')\n    ctx.write('a.h', '2')  # here", "BLD0012", "a.h"},
    {"OutputInsideAnother",
     "    ctx.run([ctx.host_tool('true')], output_dirs = ['a'])\n    ctx.write('a/b.h', '')  # here",
     "BLD0012", "a/b.h"},
};

class FaultyScript : public testing::TestWithParam<Fault> {};

INSTANTIATE_TEST_SUITE_P(Each, FaultyScript, testing::ValuesIn(faults),
                         [](const auto& instance) { return std::string{instance.param.name}; });

TEST_P(FaultyScript, IsReportedAtItsLine) {
  Project project;
  project.extend_manifest("include = ['@gen']");
  script(project, GetParam().body);
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, GetParam().code));
  EXPECT_TRUE(contains(result.err, script_line(project, "# here")));
  // The source line is shown too, so only the first line can tell what the message says.
  EXPECT_TRUE(contains(line_with(result.err, "error["), GetParam().told));
}

TEST(Fault, DeepNestingIsRefused) {
  Project project;
  script(project, "    x = " + std::string(100'000, '[') + std::string(100'000, ']'));
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, script_line(project, "x = ")));
}

TEST(Fault, ScriptWithoutBuildIsToldWhatToDefine) {
  Project project;
  project.write("build.star", "def main(ctx):\n    pass\n");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, "build(ctx)"));
}

TEST(Fault, InALoadedRuleShowsTheCalls) {
  Project project;
  project.write("rule.star", "def rule(ctx):\n    fail('no luck')\n");
  script(project, "    rule(ctx)", "load('//rule.star', 'rule')");
  const Result result = project.build();
  EXPECT_TRUE(contains(result.err, "rule.star:2:"));
  EXPECT_TRUE(contains(result.err, script_line(project, "rule(ctx)")));
}

TEST(Fault, CycleOfLoadsShowsItsPath) {
  Project project;
  project.write("a.star", "load('//b.star', 'B')\nA = 1\n");
  project.write("b.star", "load('//a.star', 'A')\nB = 1\n");
  script(project, "    pass", "load('//a.star', 'A')");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, "a.star -> b.star -> a.star"));
}

TEST(Fault, CycleOfRunsShowsItsPath) {
  Project project;
  project.extend_manifest("include = ['@gen']");
  script(project, R"(
    cat = ctx.host_tool("cat")
    ctx.run([cat, "@gen/hen"], stdout = "egg")
    ctx.run([cat, "@gen/egg"], stdout = "chick")
    ctx.run([cat, "@gen/chick"], stdout = "hen"))");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0011"));
  for (const char* name : {"egg", "chick", "hen"}) {
    EXPECT_TRUE(contains(result.err, name));
  }
  EXPECT_TRUE(contains(result.err, "build.star:"));
}

TEST(Fault, ToolBuiltFromItsOwnOutputIsACycle) {
  Project project;
  project.extend_manifest("include = ['@gen']");
  script(project, R"(    ctx.run([ctx.tool("quine", sources = ["@gen/quine.c"])], stdout = "quine.c"))");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0011"));
  EXPECT_TRUE(contains(result.err, script_line(project, "quine")));
}

TEST(Fault, TwoRunsWithOneOutputNameBothLines) {
  Project project;
  script(project, R"(
    ctx.run([ctx.host_tool("echo"), "first"], stdout = "a.h")
    ctx.run([ctx.host_tool("echo"), "second"], stdout = "a.h"))");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0012"));
  EXPECT_TRUE(contains(result.err, script_line(project, "first")));
  EXPECT_TRUE(contains(result.err, script_line(project, "second")));
}

TEST(Fault, OutputThatTheManifestGeneratesIsRefused) {
  Project project;
  project.extend_manifest("[generate.'a.h']\ndefines = { A = 1 }");
  script(project, "    ctx.write('a.h', '')");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0012"));
  EXPECT_TRUE(contains(result.err, script_line(project, "a.h")));
}

TEST(Fault, InAStandardRuleNamesTheUsersLine) {
  Project project;
  script(project, R"(
    config_header(ctx, "config.h", [], defines = {"FIRST": 1})
    config_header(ctx, "config.h", [], defines = {"SECOND": 1}))",
         "load('@tenon//checks.star', 'config_header')");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0012"));
  EXPECT_TRUE(contains(result.err, script_line(project, "FIRST")));
  EXPECT_TRUE(contains(result.err, script_line(project, "SECOND")));
}

}  // namespace
}  // namespace tenon::test
