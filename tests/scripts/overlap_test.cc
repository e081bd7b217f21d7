// What goes on while a generator runs.

#include <gtest/gtest.h>

#include "support/gate.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// The program uses `slow`, whose sources come from a generator that waits at the gate, and `quick`.
class SlowGenerator : public testing::Test {
 protected:
  SlowGenerator() {
    project_.manifest(R"(
[dependencies]
slow = { path = "../slow" }
quick = { path = "../quick" }

[trust]
build-scripts = ["slow"]

[bin.app]
sources = ["main.c"]
)");
    project_.write("main.c", program_printing("slow() + quick()", "int slow(void), quick(void);"));
    project_.neighbour("quick", "[native]\nsources = [\"quick.c\"]\n");
    project_.write("../quick/quick.c", "int quick(void) { return 2; }\n");
    project_.neighbour("slow", "[native]\nsources = [\"@gen/made/*.c\"]\n");
    project_.write("../slow/make.sh", gate_.command() + R"(
echo 'int slow(void) { return 40; }' > "$1/slow.c"
echo '#define FROM_SLOW 1' > "$1/slow.h"
)");
    project_.write("../slow/build.star", R"(
def build(ctx):
    ctx.run([ctx.host_tool("sh"), "make.sh", ctx.gen_dir + "/made"], output_dirs = ["made"])
)");
  }

  Process start() { return project_.start("build", {"-j", "2", "--json"}); }

  Gate gate_;
  Project project_;
};

TEST_F(SlowGenerator, HoldsBackNoCompileOfAnotherPackage) {
  Process build = start();
  gate_.wait_for_step();
  build.wait_for_text(R"(quick.c","outcome":"ran")");
  build.wait_for_text(R"(main.c","outcome":"ran")");
  gate_.open();
  EXPECT_EQ(build.wait().status, 0);
  EXPECT_EQ(project_.run().out, "42\n");
}

TEST_F(SlowGenerator, HoldsBackOnlyThoseThatIncludeWhatItMakes) {
  project_.neighbour("slow", "[native]\nsources = [\"@gen/made/*.c\"]\ninclude = [\"@gen/made\"]\n");
  project_.write("main.c", program_printing("FROM_SLOW", "#include <slow.h>"));
  Process build = start();
  gate_.wait_for_step();
  build.wait_for_text(R"(quick.c","outcome":"ran")");
  gate_.open();
  EXPECT_EQ(build.wait().status, 0);
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(SlowGenerator, StillEndsAfterACompileFailsSoThatEditorsGetEveryCommand) {
  project_.write("../quick/quick.c", "#error broken\n");
  Process build = start();
  gate_.wait_for_step();
  build.wait_for_text(R"(quick.c","outcome":"failed")");
  gate_.open();
  EXPECT_EQ(build.wait().status, 1);
  EXPECT_TRUE(contains(project_.read("compile_commands.json"), "made/slow.c"));
}

TEST(Script, ThatWaitsForATreePrintsEachLineOnce) {
  Project project;
  project.write("../data/number", "7");
  project.extend_manifest("[native.vendor]\ndata = { path = \"../data\" }\n");
  project.write("build.star", R"(
def build(ctx):
    print("before")
    print("after " + ctx.read("@data/number"))
)");
  EXPECT_TRUE(project.build().err.starts_with("before\nafter 7\n"));
}

}  // namespace
}  // namespace tenon::test
