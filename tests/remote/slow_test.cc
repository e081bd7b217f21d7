// Whole builds on a real executor, which copies the toolchain for each step. scripts/test-executor runs them.

#include <gtest/gtest.h>

#include "remote/builds.h"

namespace tenon::test {
namespace {

std::string executor() { return variable("TENON_TEST_EXECUTOR").value_or("bazel"); }

Words on(const RemoteServer& server) { return executing(server) + Words{"--remote-jobs", "2"}; }

TEST(RealFarm, LuaIsTheSameAsHereAndOneEditCompilesOneUnit) {
  const RemoteServer server{executor()};
  // The sources are the package's own, so that one can be edited. The program's name is in every command and
  // in an object, so that neither a compile nor the link of an earlier run is a hit.
  const std::string manifest =
      "[bin.lua]\nsources = [\"src/*.c\"]\nlibs = [\"m\"]\ndefines = ['LUA_PROGNAME=\"" + unique_word() +
      "\"']";
  Project there;
  Project here;
  for (Project* project : {&there, &here}) {
    project->use_toolchain("zig");
    project->manifest(manifest);
    project->execute({"tar", "xf", need_corpus() / "lua5.4_5.4.4.orig.tar.gz", "--strip-components=1"});
    project->remove("src/luac.c");
  }
  const Report report = there.build_report(on(server));
  EXPECT_EQ(steps(report, "remote-ran", "compile"), 33);
  EXPECT_EQ(steps(report, "remote-ran", "link"), 1);

  // With a cache of its own, and so with zig's runtime from a shared one, since that takes minutes to make.
  const RemoteServer store{"nginx"};
  Project seed;
  seed.use_toolchain("zig");
  seed.build_report(uploading(store));
  here.use_cache(here.path("../empty-cache"));
  EXPECT_EQ(here.build_report(reading(store)).ran("compile").size(), 33);
  EXPECT_TRUE(same_bytes(read_file(there.output("lua")), read_file(here.output("lua"))));

  there.write("src/lapi.c", there.read("src/lapi.c") + "int edited;\n");
  const Report again = there.build_report(on(server));
  EXPECT_EQ(steps(again, "remote-ran", "compile"), 1);
  EXPECT_EQ(again.ran("compile"), Words{});
  EXPECT_LT(std::stoul(again.only("summary")["bytesUp"]), 5'000'000) << "the toolchain is not sent again";
  EXPECT_EQ(there.execute({there.output("lua"), "-e", "print(6 * 7)"}).out, "42\n");
}

TEST(RealFarm, GeneratorsAndTestsRunThere) {
  const RemoteServer server{executor()};
  Project project;
  project.use_toolchain("zig");
  project.manifest("[test.answer]\nsources = [\"answer.c\"]\ninclude = [\"@gen\"]");
  project.write("build.star",
                "def build(ctx):\n"
                "    ctx.run([ctx.tool(\"make\", sources = [\"make.c\"])], stdout = \"answer.h\")\n");
  project.write("make.c", "#include <stdio.h>\nint main(void) { puts(\"enum { answer = 42, run_" +
                              unique_word() + " }; int mark_" + unique_word() + ";\"); }\n");
  project.write("answer.c", "#include \"answer.h\"\nint main(void) { return answer != 42; }\n");
  const Report report = project.test_report(on(server));
  EXPECT_EQ(report.tests(), Words{"answer passed"});
  EXPECT_EQ(steps(report, "remote-ran", "run"), 1);
  EXPECT_EQ(steps(report, "remote-ran", "test"), 1);
}

TEST(RealFarm, ACompileErrorIsShownAsHere) {
  const RemoteServer server{executor()};
  Project project;
  project.use_toolchain("zig");
  project.write("main.c", "int main(void) { return absent; }\n");
  const Result result = project.build(on(server));
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "main.c:1"));
  EXPECT_EQ(remote_warnings(result), 0);
}

TEST(RealFarm, WhereTheObserverIsRefusedTheKeyIsTheTreeSent) {
  const RemoteServer server{executor(), nullptr, Limit::AlreadyObserved};
  Project project;
  use_zig_afresh(project);
  project.write("unread.h", "");
  EXPECT_EQ(steps(project.build_report(on(server)), "remote-ran", "compile"), 1);
  project.clean();
  EXPECT_EQ(project.build_report(on(server)).only("summary")["remoteRan"], "0");
  project.write("unread.h", "// edited\n");
  EXPECT_EQ(steps(project.build_report(on(server)), "remote-ran", "compile"), 1);
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run(on(server)).out, "2\n");
}

}  // namespace
}  // namespace tenon::test
