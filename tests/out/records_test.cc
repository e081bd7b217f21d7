// What state files and journals hold, and how large they grow.

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

TEST(Records, HoldNoValueThatAScriptReadFromTheEnvironment) {
  Project project;
  project.write("build.star", R"(def build(ctx):
    token = ctx.env("TOKEN")
    ctx.run([ctx.host_tool("true"), "--token=" + token], stdout = "a.h", env = {"T": token, "CFLAGS": token})
)");
  for (const std::string& secret : {unique_word(), unique_word()}) {
    project.set_env("TOKEN", secret);
    EXPECT_EQ(project.build_report().ran("run").size(), 1);
    EXPECT_EQ(project.execute({"grep", "-rl", secret, "out", project.cache()}).out, "");
    EXPECT_TRUE(lacks(project.tenon({"why"}).out, secret));
  }
  EXPECT_TRUE(contains(project.tenon({"why"}).out, "--token=${TOKEN:"));
}

TEST(Records, HoldNoTrimmedValueNoPartOfOneAndNoShortOne) {
  Project project;
  project.write("build.star", R"(def build(ctx):
    login = ctx.env("LOGIN")
    words = [login.strip(), "--user=" + login.strip().split("@")[0], "--pin=" + ctx.env("PIN")]
    ctx.run([ctx.host_tool("true")] + words, stdout = "a.h")
)");
  project.set_env("LOGIN", " hunter2secret@vault.example\n");
  project.set_env("PIN", "zq7xj");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(project.execute({"grep", "-rlE", "hunter2|vault|zq7xj", "out", project.cache()}).out, "");
}

TEST(Records, OfTestsThatRanOneByOneShareTheirBytesAndStillAnswer) {
  constexpr int tests = 8;
  Project project;
  project.manifest("[native]\nsources = ['lib/*.c']");
  for (int unit = 0; unit < 30; ++unit) {
    const std::string name = "unit" + std::to_string(unit);
    project.write("lib/" + name + ".c", "int " + name + ";\n");
  }
  for (int test = 0; test < tests; ++test)
    project.extend_manifest("[test.t" + std::to_string(test) + "]\nsources = ['main.c']");
  for (int test = 0; test < tests; ++test) ASSERT_EQ(project.test({"t" + std::to_string(test)}).status, 0);

  std::uintmax_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator{project.output(".audit")})
    bytes += file.is_regular_file() ? file.file_size() : 0;
  EXPECT_LT(bytes, 4 * fs::file_size(project.output(".audit/last")));
  for (int test = 0; test < tests; ++test) {
    const std::string name = "t" + std::to_string(test);
    EXPECT_TRUE(contains(project.tenon({"audit", name, "-v"}).out, "unit29.c"));
    EXPECT_TRUE(contains(project.tenon({"why", project.output("tests/" + name)}).out, "link " + name));
  }
}

TEST(LargeFiles, AreRefusedBeforeTheyAreRead) {
  for (const std::string file : {"tenon.toml", "tenon.lock", "build.star", "data"}) {
    Project project;
    project.write("build.star", "def build(ctx):\n  ctx.read('data')\n");
    project.write("data", "");
    ASSERT_EQ(project.execute({"truncate", "--size", "64G", file}).status, 0);
    const Result result = project.build();
    EXPECT_TRUE(refused(result, file.starts_with("tenon") ? "PKG0001" : "BLD0002"));
    EXPECT_TRUE(contains(result.err, file + "' is larger than"));
  }
}

TEST(LargeFiles, AreCopiedAndInstalledWithoutBeingHeldInMemory) {
  constexpr int kibibytes = 160 << 10;
  Project project;
  project.write("build.star", "def build(ctx):\n  ctx.beside_binary('data')\n");
  ASSERT_EQ(project.execute({"truncate", "--size", std::to_string(kibibytes) + "K", "data"}).status, 0);
  project.command().words = {"python3", "-c",
                             "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
                             "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"};
  const Result result = project.start("install", {"--prefix", "../prefix"}).wait();
  ASSERT_EQ(result.status, 0);
  if (!is_sanitized()) {
    EXPECT_LT(std::stoi(result.out), kibibytes);
  }
  EXPECT_EQ(fs::file_size(project.path("../prefix/bin/data")), fs::file_size(project.path("data")));
}

TEST(LargeFiles, AreNotReadByDoctor) {
  Project project;
  ASSERT_EQ(project.execute({"truncate", "--size", "64G", "tenon.toml"}).status, 0);
  EXPECT_TRUE(contains(project.tenon({"doctor"}).out, "builds use"));
}

}  // namespace
}  // namespace tenon::test
