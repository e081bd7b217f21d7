// The members of a workspace are one build, wherever a command starts.

#include <gtest/gtest.h>

#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

TEST_F(Workspace, TopBuildsEveryMemberIntoOneFolder) {
  EXPECT_EQ(project_.run().out, "42\n");
  EXPECT_TRUE(project_.has(project_.output("app")));
  EXPECT_FALSE(project_.has("apps/app/out"));
}

TEST_F(Workspace, TargetIsCompiledOnceWhereverTheCommandStarts) {
  EXPECT_EQ(Report{in("libs/net", "test", {"--json"})}.ran("compile"),
            (Words{"libs/base/base/base.c", "libs/net/net/net.c", "libs/net/test.c"}));
  EXPECT_EQ(Report{in("apps/app", "build", {"--json"})}.ran("compile"), Words{"apps/app/main.c"});
  EXPECT_EQ(project_.test_report().ran("compile"), Words{"libs/base/test.c"});
  EXPECT_EQ(project_.build_report().ran(), Words{});
}

TEST_F(Workspace, BuildOfOneMemberKeepsTheOutputsAndEditorEntriesOfTheOthers) {
  ASSERT_EQ(project_.test().status, 0);
  ASSERT_EQ(project_.build({"-p", "base"}).status, 0);
  EXPECT_TRUE(project_.has(project_.output("app")));
  EXPECT_TRUE(project_.has(project_.output("tests/net/unit")));
  EXPECT_EQ(parse_records(project_.read("compile_commands.json")).size(), 5);
}

TEST_F(Workspace, OutputsOfAMemberThatLeftAreRemoved) {
  ASSERT_EQ(project_.test().status, 0);
  project_.write("tenon.toml", "[workspace]\nmembers = ['libs/base']\n");
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_FALSE(project_.has(project_.output("app")));
  EXPECT_FALSE(project_.has(project_.output("tests/net")));
  EXPECT_TRUE(project_.has(project_.output("tests/base/unit")));
}

TEST_F(Workspace, NewFolderThatAPatternMatchesJoinsIt) {
  project_.write("apps/more/main.c", program_printing("7"));
  ASSERT_EQ(project_.build().status, 0);
  member("apps/more", "[bin.more]\nsources = ['main.c']");
  EXPECT_EQ(project_.build_report().ran("link"), Words{"more"});
}

TEST_F(Workspace, QualifiedNameWorksFromAnyMember) {
  EXPECT_EQ(in("libs/base", "run", {"app:app"}).out, "42\n");
  EXPECT_TRUE(contains(in("libs/base", "run", {"app"}).err, "app:app"));
  EXPECT_TRUE(contains(project_.build({"-p", "nett"}).err, "did you mean `net`"));
}

TEST_F(Workspace, MessagesHavePathsFromTheTop) {
  project_.write("libs/net/net/net.c", "int net(void) { return missing; }\n");
  EXPECT_TRUE(contains(in("libs/net", "build").err, "libs/net/net/net.c:1:"));
}

TEST_F(Workspace, MemberSeesOnlyTheIncludeFoldersOfAnother) {
  project_.write("libs/net/private.h", "");
  project_.write("apps/app/main.c", program_printing("1", "#include \"../../libs/net/private.h\""));
  EXPECT_TRUE(refused(project_.build(), "BLD0001"));
}

TEST_F(Workspace, TopPackageAndMembersSeeEachOther) {
  top("[package]\nname = 'top'\n[dependencies]\nbase = { workspace = true, public = true "
      "}\n[native]\ninclude = ['.']\n");
  project_.write("top.h", "#include \"base.h\"\n#define TOP (base() + 1)\n");
  member("apps/app", "[dependencies]\ntop = { path = '../..' }\n[bin.app]\nsources = ['main.c']");
  project_.write("apps/app/main.c", program_printing("TOP", "#include \"top.h\""));
  EXPECT_EQ(project_.run().out, "41\n");
}

TEST_F(Workspace, HeadersCanBeNamedFromAFolderAbove) {
  member("libs/base", "[native]\nsources = ['base/*.c']\ninclude = ['../..']");
  project_.write("libs/net/net/net.c",
                 "#include \"libs/base/base/base.h\"\nint net(void) { return base() + 3; }\n");
  EXPECT_EQ(project_.run().out, "43\n");

  project_.neighbour(
      "user", "[dependencies]\nbase = { path = '../top/libs/base' }\n[bin.user]\nsources = ['main.c']");
  project_.write("../user/main.c", program_printing("base()", "#include \"libs/base/base/base.h\""));
  EXPECT_EQ(in("../user", "run").out, "40\n");

  ASSERT_EQ(project_.tenon({"install", "--toolchain", "host", "-p", "base", "--prefix", "../prefix"}).status,
            0);
  EXPECT_TRUE(project_.has("../prefix/include/libs/base/base/base.h"));
  project_.write("libs/net/net/net.c", "#include \"apps/app/main.c\"\n");
  EXPECT_TRUE(failed_with(project_.build(), "BLD0001"));
}

TEST_F(Workspace, EveryTableStartsFromTheDefaults) {
  top("[defaults]\ndefines = ['A=1']\ncStd = 'c99'\n[defaults.linux]\ncFlags = ['-DB=20']\ncxxFlags = "
      "['-DB=no']\n");
  extend("apps/app", "cStd = 'c11'\n[defaults]\ndefines = ['C=300']");
  project_.write("apps/app/main.c", program_printing("A + B + C + (int)(__STDC_VERSION__ - 201112)"));
  EXPECT_EQ(project_.run().out, "321\n");
}

TEST_F(Workspace, ProfileHasFlagsForEachLanguage) {
  top("[profile.debug]\ncFlags = ['-DV=1']\ncxxFlags = ['-DV=2']\n");
  member("apps/app", "[bin.app]\nsources = ['main.c', 'more.cc']");
  project_.write("apps/app/more.cc", "extern \"C\" int more() { return V; }\n");
  project_.write("apps/app/main.c", program_printing("10 * V + more()", "int more(void);"));
  EXPECT_EQ(project_.run().out, "12\n");
}

TEST_F(Workspace, MembersScriptNeedsNoTrust) {
  project_.write("libs/base/build.star", "def build(ctx):\n    ctx.native(defines = ['X'])\n");
  EXPECT_EQ(in("apps/app", "run").out, "42\n");
}

TEST_F(Workspace, PackageThatIsNoMemberBuildsOnItsOwn) {
  member("examples/one", "[bin.one]\nsources = ['main.c']");
  project_.write("examples/one/main.c", program_printing("1"));
  EXPECT_EQ(in("examples/one", "run").out, "1\n");
  EXPECT_TRUE(project_.has("examples/one/out"));
}

TEST_F(Workspace, MemberBringsItsWorkspacesSettingsToAUserOutside) {
  top("[defaults]\ndefines = ['MORE=5']\n");
  write_function(project_, "libs/net", "net", "base() + MORE", {"base"});
  project_.neighbour("user",
                     "[dependencies]\nnet = { path = '../top/libs/net' }\n[bin.user]\nsources = ['main.c']");
  project_.write("../user/main.c", project_.read("apps/app/main.c"));
  EXPECT_EQ(in("../user", "run").out, "45\n");
  top("[defaults]\ndefines = ['MORE=6']\n");
  EXPECT_EQ(in("../user", "run").out, "46\n");
}

TEST_F(Workspace, BadListOfMembersIsRefusedAtItsLine) {
  project_.write("libs/empty/readme", "");
  for (const std::string members :
       {"'libs/bse'", "'libs/empty'", "'none/*'", "'libs/base', 'libs/base/'", "'libs/*', 'libs/net'"}) {
    project_.write("tenon.toml", "[workspace]\nmembers = [" + members + "]\n");
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "PKG0017")) << members;
    EXPECT_TRUE(contains(result.err, "tenon.toml:2:"));
  }
}

TEST_F(Workspace, TwoMembersOrTwoProgramsOfOneNameAreRefused) {
  member("apps/net", "");
  EXPECT_TRUE(refused(project_.build(), "PKG0017"));
  project_.remove("apps/net");
  extend("libs/net", "[bin.app]\nsources = ['test.c']");
  const Result result = project_.build({"-p", "base"});
  EXPECT_TRUE(refused(result, "PKG0022"));
  EXPECT_TRUE(contains(result.err, "libs/net/tenon.toml:"));
  EXPECT_TRUE(contains(result.err, "apps/app/tenon.toml:"));
}

TEST_F(Workspace, SettingOfTheTopIsRefusedInAMember) {
  for (const std::string table :
       {"[profile.debug]", "[toolchain]", "[override]", "[trust]", "[remote]", "[workspace]"}) {
    member("apps/app", table);
    const Result result = in("apps/app", "build");
    EXPECT_TRUE(refused(result, "PKG0018")) << table;
    EXPECT_TRUE(contains(result.err, "apps/app/tenon.toml:3:"));
  }
}

TEST_F(Workspace, UnknownSharedDependencyIsRefused) {
  member("apps/app", "[dependencies]\nbsae = { workspace = true }");
  EXPECT_TRUE(refused(project_.build(), "PKG0017"));
}

TEST_F(Workspace, LockInAMemberIsNamedAndLeftAlone) {
  project_.write("libs/net/tenon.lock", "not even TOML");
  const Result result = project_.build();
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "warning[PKG0019]: libs/net/tenon.lock"));
  EXPECT_EQ(project_.read("libs/net/tenon.lock"), "not even TOML");
}

TEST_F(Workspace, CoverageIsOneReportWithPathsFromTheTop) {
  ASSERT_EQ(project_.test({"--profile", "coverage"}).status, 0);
  const std::string report = project_.read(project_.output("lcov.info", "coverage"));
  EXPECT_TRUE(contains(report, "SF:libs/base/base/base.c\n"));
  EXPECT_TRUE(contains(report, "SF:libs/net/net/net.c\n"));
}

}  // namespace
}  // namespace tenon::test
