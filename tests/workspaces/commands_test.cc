// The commands that ask about a workspace, or edit one.

#include <gtest/gtest.h>

#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

TEST_F(Workspace, GraphSaysWhoUsesATargetOrAFile) {
  const std::string of_net = project_.tenon({"graph", "--users", "net"}).out;
  EXPECT_TRUE(contains(of_net, "binary app:app"));
  EXPECT_TRUE(contains(of_net, "test net:unit"));
  EXPECT_TRUE(lacks(of_net, "base:"));
  EXPECT_EQ(in("libs/net", "graph", {"--users", "net/net.h"}).out, of_net);
  EXPECT_EQ(project_.tenon({"graph", "--users", "libs/base/test.c"}).out, "test base:unit\n");
  EXPECT_TRUE(refused(project_.tenon({"graph", "--users", "nothing"}), "CLI0001", 2));
}

TEST_F(Workspace, GraphShowsTheTargetsAndPackagesOfAMember) {
  EXPECT_EQ(in("apps/app", "graph", {"--targets"}).out,
            "binary app:app\n└── library net:native\n    └── library base:native\n");
  EXPECT_EQ(in("libs/net", "graph").out, "net (libs/net)\n└── base (libs/base)\n");
}

TEST_F(Workspace, AuditStartsAtTheMemberThatMadeTheOutput) {
  ASSERT_EQ(project_.test().status, 0);
  const Record audit = parse_records("[" + project_.tenon({"audit", "net:unit", "--json"}).out + "]").at(0);
  EXPECT_EQ(audit["origins/0/name"], "net");
  const std::string answer = project_.tenon({"audit", "-C", "apps/app", "--symbol", "base"}).out;
  EXPECT_TRUE(contains(answer, "libs/base/base/base.c"));
  EXPECT_TRUE(contains(answer, "app -> net -> base"));
}

TEST_F(Workspace, AddAndRemoveEditTheMembersManifest) {
  const std::string before = project_.read("apps/app/tenon.toml");
  ASSERT_EQ(project_.tenon({"add", "base", "-C", "apps/app"}).status, 0);
  EXPECT_TRUE(contains(project_.read("apps/app/tenon.toml"), "base = { workspace = true }"));
  ASSERT_EQ(project_.tenon({"remove", "base", "-p", "app"}).status, 0);
  EXPECT_EQ(project_.read("apps/app/tenon.toml"), before);
  ASSERT_EQ(project_.tenon({"add", "base", "-p", "app", "--build", "--path", "libs/base"}).status, 0);
  EXPECT_TRUE(contains(project_.read("apps/app/tenon.toml"),
                       "[build-dependencies]\nbase = { path = \"../../libs/base\" }"));
  ASSERT_EQ(project_.tenon({"add", "net", "--path", "libs/net"}).status, 0);
  EXPECT_TRUE(contains(project_.read("tenon.toml"), "net = { path = \"libs/net\" }"));
}

TEST_F(Workspace, InstallGivesTheProgramsAndLibrariesOfAllMembers) {
  ASSERT_EQ(project_.tenon({"install", "--toolchain", "host", "--prefix", "../prefix"}).status, 0);
  for (const char* file :
       {"bin/app", "lib/libnet.a", "lib/libbase.a", "include/net.h", "lib/pkgconfig/base.pc"}) {
    EXPECT_TRUE(project_.has(Path{"../prefix"} / file)) << file;
  }
}

TEST_F(Workspace, VerifyAndCleanWorkFromAMember) {
  EXPECT_TRUE(contains(in("apps/app", "verify").err, "Verified"));
  ASSERT_EQ(project_.tenon({"clean", "-C", "apps/app"}).status, 0);
  EXPECT_FALSE(project_.has("out"));
}

TEST_F(Workspace, SharedFormIsOfOneLibraryFromAnyFolder) {
  EXPECT_TRUE(refused(project_.build({"--lib", "--shared"}), "LNK0005"));
  ASSERT_EQ(in("apps/app", "build", {"--lib", "--shared", "net:native"}).status, 0);
  EXPECT_TRUE(project_.has(project_.output("libnet.so")));
  EXPECT_EQ(project_.build_report({"--lib", "--shared", "net:native"}).ran(), Words{});
}

TEST_F(Workspace, InstallCompilesNothingThatTheTestsDidNot) {
  ASSERT_EQ(project_.test({"--release"}).status, 0);
  EXPECT_EQ(Report{project_.tenon({"install", "--toolchain", "host", "--prefix", "../prefix", "--json"})}.ran(
                "compile"),
            Words{});
}

TEST_F(Workspace, EditorKeepsTheSystemFlagsOfAMemberThatIsNotBuilt) {
  project_.write("../pc/extra.pc", "Name: extra\nDescription: extra\nVersion: 1\nCflags: -DFROM_PC\n");
  project_.set_env("PKG_CONFIG_PATH", project_.path("../pc"));
  extend("apps/app", "pkgConfig = ['extra']");
  ASSERT_EQ(project_.build().status, 0);
  ASSERT_EQ(project_.build({"-p", "base"}).status, 0);
  EXPECT_TRUE(contains(project_.read("compile_commands.json"), "-DFROM_PC"));
  EXPECT_EQ(parse_records(project_.read("compile_commands.json")).size(), 5);
}

}  // namespace
}  // namespace tenon::test
