// Built programs, and the files of dependencies, as the inputs of runs.

#include <gtest/gtest.h>

#include "link/tools.h"
#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

class Programs : public Workspace {
 protected:
  // `maker` prints what `net` gives, and both `app` and `other` compile that in.
  void use_generator() {
    member("apps/gen",
           "[dependencies]\nnet = { path = '../../libs/net' }\n[bin.maker]\nsources = ['main.c']");
    project_.write("apps/gen/main.c", project_.read("apps/app/main.c"));
    for (const std::string name : {"app", "other"}) {
      member("apps/" + name, "[build-dependencies]\ngen = { path = '../gen' }\n[bin." + name +
                                 "]\nsources = ['main.c']\ninclude = ['@gen']");
      script(name, "ctx.run([ctx.tool('gen:maker')], stdout = 'value.h')");
      project_.write("apps/" + name + "/main.c",
                     program_printing("value", "int value =\n#include \"value.h\"\n;"));
    }
  }

  void script(const std::string& name, const std::string& body) const {
    project_.write("apps/" + name + "/build.star", "def build(ctx):\n    " + body + "\n");
  }
};

TEST_F(Programs, GeneratorIsBuiltOnceForAllUsersAndProfiles) {
  use_generator();
  const Report first = project_.build_report({"app", "other"});
  EXPECT_EQ(first.ran("link"), (Words{"app", "maker", "other"}));
  EXPECT_EQ(project_.run({"other"}).out, "42\n");
  EXPECT_EQ(project_.build_report({"app", "--release"}).ran("link"), Words{"app"});
  write_function(project_, "libs/base", "base", "1");
  EXPECT_EQ(project_.run({"app"}).out, "3\n");
}

TEST_F(Programs, GeneratorIsBuiltForThisMachineWithItsOwnLayersAndScripts) {
  prepare_to_run(project_, arm_linux);
  use_generator();
  extend("libs/base",
         "shared = true\n[native.x86_64]\ndefines = ['VALUE=10']\n[native.aarch64]\ndefines = ['VALUE=20']");
  project_.write("libs/base/build.star",
                 "def build(ctx):\n    ctx.native(defines = ['ARCH=%d' % len(ctx.target.arch)])\n");
  write_function(project_, "libs/base", "base", "VALUE + ARCH");
  EXPECT_EQ(printed(project_.run({"app", "--target", arm_linux})), "18\n");
  EXPECT_EQ(printed(project_.run({"maker", "--target", arm_linux})), "29\n");
}

TEST_F(Programs, ScriptsOwnToolLinksTheBuildDependencies) {
  use_generator();
  project_.write("apps/app/tool.c", project_.read("apps/gen/main.c"));
  script("app", "ctx.run([ctx.tool('tool', sources = ['tool.c'])], stdout = 'value.h')");
  EXPECT_TRUE(contains(project_.run({"app"}).err, "under [build-dependencies] in apps/app/tenon.toml"));
  extend("apps/app", "[build-dependencies.net]\npath = '../../libs/net'");
  EXPECT_EQ(project_.run({"app"}).out, "42\n");
}

TEST_F(Programs, UnknownToolIsRefusedAtTheScriptsLine) {
  use_generator();
  for (const std::string call :
       {"ctx.tool('net:gen')", "ctx.tool('gen:gne')", "ctx.program('none')", "ctx.dependency_dir('base')"}) {
    script("app", call);
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "BLD0002")) << call;
    EXPECT_TRUE(contains(result.err, "apps/app/build.star:2:"));
  }
}

TEST_F(Programs, RunReadsADependencysFiles) {
  project_.write("libs/net/schema/value.txt", "7\n");
  extend("apps/app", "include = ['@gen']");
  script(
      "app",
      "ctx.run([ctx.host_tool('cat'), ctx.dependency_dir('net') + '/schema/value.txt'], stdout = 'value.h')");
  project_.write("apps/app/main.c", program_printing("value", "int value =\n#include \"value.h\"\n;"));
  EXPECT_EQ(project_.run().out, "7\n");
  project_.write("libs/net/schema/value.txt", "8\n");
  EXPECT_EQ(project_.run().out, "8\n");
  EXPECT_TRUE(
      contains(project_.tenon({"audit", "app", "--file", "value.txt"}).out, "libs/net/schema/value.txt"));
}

TEST_F(Programs, RunPublishesWhatItMakesFromALinkedProgram) {
  script("app",
         "ctx.run([ctx.host_tool('cp'), ctx.program('app'), ctx.gen_dir + '/app.img'], outputs = "
         "['app.img'], publish = True)");
  extend("apps/app", "[test.image]\ncommand = ['sh', '-c', './app.img']\ndata = ['@gen/app.img']");
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_EQ(project_.execute({project_.output("app.img")}).out, "42\n");
  EXPECT_EQ(project_.test_report({"image"}).only("test")["output"], "42\n");
  EXPECT_TRUE(
      contains(project_.tenon({"audit", "app.img", "--file", "base.c"}).out, "libs/base/base/base.c"));

  ASSERT_EQ(project_.build({"-p", "base"}).status, 0);
  EXPECT_TRUE(project_.has(project_.output("app.img")));
  project_.remove("apps/app/build.star");
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_FALSE(project_.has(project_.output("app.img")));
}

TEST_F(Programs, ProgramMayCompileWhatAnotherMadeButNotItsOwn) {
  script("app",
         "ctx.run([ctx.host_tool('sh'), '-c', 'echo \"int value = $($0);\"', ctx.program('app')], stdout = "
         "'value.c')");
  project_.write("apps/app/second.c", program_printing("value", "extern int value;"));
  extend("apps/app", "[bin.second]\nsources = ['second.c', '@gen/value.c']");
  EXPECT_EQ(project_.run({"second"}).out, "42\n");
  member("apps/app", "[bin.app]\nsources = ['second.c', '@gen/value.c']");
  EXPECT_TRUE(refused(project_.build(), "BLD0011"));
  member("apps/app", "[native]\nsources = ['@gen/value.c']\n[bin.app]\nsources = ['second.c']");
  EXPECT_TRUE(refused(project_.build(), "BLD0011"));
}

TEST_F(Programs, PublishedFileCannotTakeAProgramsName) {
  script("app", "ctx.run([ctx.host_tool('true')], stdout = 'app', publish = True)");
  EXPECT_TRUE(refused(project_.build(), "PKG0022"));
}

TEST_F(Programs, EveryImageIsMadeAgainWhenATestNeedsOne) {
  script("app",
         "[ctx.run([ctx.host_tool('cp'), ctx.program('app'), '@gen/' + name], outputs = [name], publish = "
         "True) for name in ['a.img', 'b.img']]");
  extend("apps/app", "[test.image]\ncommand = ['sh', '-c', './a.img']\ndata = ['@gen/a.img']");
  ASSERT_EQ(project_.build().status, 0);
  write_function(project_, "libs/base", "base", "1");
  ASSERT_EQ(project_.test({"image"}).status, 0);
  EXPECT_EQ(project_.execute({project_.output("b.img")}).out, "3\n");
}

TEST_F(Programs, PluginCannotCompileWhatItsHostMade) {
  script("app", "ctx.run([ctx.program('app')], stdout = 'value.c')");
  extend("apps/app", "[plugin.more]\nsources = ['@gen/value.c']");
  EXPECT_TRUE(refused(project_.build(), "BLD0011"));
}

}  // namespace
}  // namespace tenon::test
