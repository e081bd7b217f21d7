// What a script can read and declare, and that all it read decides when it runs again.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

TEST(Star, PrintsToStandardOutputAndNeedsNoPackage) {
  Project project;
  project.remove("tenon.toml");
  project.write("try.star", "print(json.encode(struct(big = 1 << 70)))\n");
  const Result result = project.tenon({"star", "try.star"});
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.out, "{\"big\":1180591620717411303424}\n");
}

TEST(Star, FailureNamesItsLineAndItsCaller) {
  Project project;
  project.write("try.star", "def half(n):\n    return n // 0\n\nhalf(4)\n");
  const Result result = project.tenon({"star", "try.star"});
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, "try.star:2:"));
  EXPECT_TRUE(contains(result.err, "try.star:4:"));
}

TEST(Script, IsNotEvaluatedUntilSomethingThatItReadChanges) {
  Project project;
  project.write("notes/a.txt", "one");
  project.write("unread.md", "one");
  project.write("words.star", "WORD = 'first'\n");
  script(project, R"(
    print("saw", WORD, ctx.read("notes/a.txt"), ctx.glob("notes/*.txt"), ctx.env("MOOD", "calm")))",
         "load('//words.star', 'WORD')");
  const Result first = project.build();
  EXPECT_TRUE(contains(first.err, R"(saw first one ["notes/a.txt"] calm)"));
  EXPECT_TRUE(lacks(first.out, "saw"));

  // Tenon distrusts a file that was only just written, so it may take a few builds to come to rest.
  const auto after = [&](const std::function<void()>& change) {
    EXPECT_TRUE(eventually([&] { return project.build().err.empty(); }));
    change();
    return project.build().err;
  };
  EXPECT_EQ(after([&] { project.write("unread.md", "two"); }), "");
  EXPECT_EQ(after([&] { project.set_env("UNREAD", "1"); }), "");
  EXPECT_TRUE(contains(after([&] { project.write("notes/a.txt", "two"); }), "saw first two"));
  EXPECT_TRUE(contains(after([&] { project.write("notes/b.txt", ""); }), "notes/b.txt"));
  EXPECT_TRUE(contains(after([&] { project.set_env("MOOD", "wild"); }), "wild"));
  EXPECT_TRUE(contains(after([&] { project.write("words.star", "WORD = 'second'"); }), "saw second"));
}

TEST(Script, AddedOrRemovedTakesEffect) {
  Project project;
  project.write("main.c", program_printing("EXTRA", "#ifndef EXTRA\n#define EXTRA 0\n#endif"));
  EXPECT_EQ(project.run().out, "0\n");
  script(project, "    ctx.native(public_defines = ['EXTRA=5'])");
  EXPECT_EQ(project.run().out, "5\n");
  project.remove("build.star");
  EXPECT_EQ(project.run().out, "0\n");
}

TEST(Script, SeesTheTargetAndTheProfile) {
  Project project;
  project.use_toolchain("zig");
  script(project, R"(
    target = ctx.target
    print(target.triple, target.os, target.arch, target.is_host, ctx.profile))");
  EXPECT_TRUE(contains(project.build({"--release"}).err, "x86_64-linux-gnu linux x86_64 True release"));
  EXPECT_TRUE(
      contains(project.build({"--target", arm_linux}).err, "aarch64-linux-gnu linux aarch64 False debug"));
  EXPECT_TRUE(
      contains(project.build({"--target", windows}).err, "x86_64-windows-gnu windows x86_64 False debug"));
}

TEST(Script, GlobsAndReadsATreeAndMayMatchNothing) {
  Project project;
  project.extend_manifest("[native.vendor]\ndata = { path = '../data' }");
  project.write("../data/b.txt", "bee");
  project.write("../data/a.txt", "");
  project.write("../data/old.txt", "");
  script(project, R"(
    print(ctx.glob(["@data/*.txt", "*.h"], exclude = ["@data/old*"]), ctx.glob("*.none"))
    print(ctx.read("@data/b.txt")))");
  const Result result = project.build();
  EXPECT_TRUE(contains(result.err, R"("@data/a.txt", "@data/b.txt")"));
  EXPECT_TRUE(contains(result.err, "\"value.h\""));
  EXPECT_TRUE(lacks(result.err, "old.txt"));
  EXPECT_TRUE(contains(result.err, "] []\nbee\n"));
  project.write("../data/b.txt", "wasp");
  EXPECT_TRUE(contains(project.build().err, "wasp"));
}

TEST(Script, WrittenFileFollowsTheScriptAndGoesWithIt) {
  Project project;
  print_generated(project, "NUMBER", "deep/number.h");
  script(project, R"(    ctx.write("deep/number.h", "#define NUMBER %s\n" % ctx.env("NUMBER", "3")))");
  EXPECT_EQ(project.run().out, "3\n");
  project.set_env("NUMBER", "4");
  EXPECT_EQ(project.run().out, "4\n");
  script(project, "    ctx.write('other.h', '')");
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
}

TEST(Script, NativeAddsToWhatTheManifestSays) {
  Project project;
  project.extend_manifest("[native]\nsources = ['lib/a.c']\ndefines = ['FROM_MANIFEST=1']");
  project.write("lib/a.c", "int a(void) { return FROM_SCRIPT; }\n");
  project.write("lib/b.c", "#include <hidden.h>\nint b(void) { return FROM_MANIFEST + HIDDEN + ONLY_B; }\n");
  project.write("private/hidden.h",
                "_Static_assert(__STDC_VERSION__ == 201112, \"\");\n#define HIDDEN 300\n");
  project.write("main.c", program_printing("a() + b() + PUBLIC", "int a(void), b(void);"));
  script(project, R"(
    ctx.native(sources = ["lib/b.c"], defines = ["FROM_SCRIPT=20"], private_include = ["private"])
    ctx.native(c_std = "c11", public_defines = ["PUBLIC=50000"])
    ctx.native(files = [{"match": "lib/b.c", "defines": ["ONLY_B=4000"]}]))");
  EXPECT_EQ(project.run().out, "54321\n");
}

TEST(Script, LibraryKeepsItsDefinesAndLooksInItsOwnFoldersFirst) {
  Project project;
  project.extend_manifest("[native]\nsources = ['lib/rest.c']\ninclude = ['shared']");
  project.write("shared/which.h", "#define WHICH 1\n");
  project.write("shared/only.h", "#define ONLY 300\n");
  project.write("own/which.h", "#define WHICH 2\n");
  project.write("lib/own.c",
                "#include <only.h>\n#include <which.h>\nint own(void) { return ONLY + OWN * WHICH; }\n");
  project.write("lib/rest.c",
                "#include <which.h>\n#ifdef OWN\n#error leaked\n#endif\nint rest(void) { return WHICH; }\n");
  project.write("main.c", program_printing("own() + rest()", "int own(void), rest(void);"));
  script(project,
         R"(    ctx.c_library("own", sources = ["lib/own.c"], include = ["own"], defines = ["OWN=10"]))");
  EXPECT_EQ(project.run().out, "321\n");
}

TEST(Script, LinksAnArchiveAndASystemLibrary) {
  Project project;
  make_archive(project, "prebuilt/libroot.a", {"#include <math.h>\nint root(int n) { return sqrt(n); }\n"});
  project.write("main.c", program_printing("root(49)", "int root(int);"));
  script(project, "    ctx.link_archive('prebuilt/libroot.a')");
  EXPECT_TRUE(failed_with(project.build(), "LNK0001"));
  script(project, "    ctx.link_archive('prebuilt/libroot.a')\n    ctx.link_lib('m')");
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Script, AsksPkgConfig) {
  need_program("pkg-config");
  Project project;
  project.write("../pc/answer.pc", "Name: answer\nDescription: a\nVersion: 1\nCflags: -DANSWER=42\n");
  project.set_env("PKG_CONFIG_PATH", project.path("../pc"));
  project.write("lib/answer.c", "int answer(void) { return ANSWER; }\n");
  project.write("main.c", program_printing("answer()", "int answer(void);"));
  script(project, "    ctx.native(sources = ['lib/answer.c'])\n    ctx.pkg_config('answer')");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(Script, FrameworkReachesTheLinkForMacOs) {
  Project project;
  project.use_toolchain("zig");
  project.write("lib/a.c", "int a;\n");
  script(project, "    ctx.native(sources = ['lib/a.c'])\n    ctx.link_framework('NoSuchKit')");
  const Result result = project.build({"--target", arm_macos});
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(contains(result.err, "NoSuchKit"));
  EXPECT_TRUE(lacks(result.err, "BLD0002"));
}

TEST(Script, WarningIsShownAtEveryBuild) {
  Project project;
  script(project, "    ctx.warn('set SDL3_DIR to the SDK')");
  for (int build = 0; build < 3; ++build) {
    const Report report = project.build_report();
    EXPECT_EQ(report.only("diagnostic")["code"], "BLD0003");
    EXPECT_TRUE(contains(report.only("diagnostic")["message"], "set SDL3_DIR to the SDK"));
    EXPECT_EQ(report.only("summary")["warnings"], "1");
  }
}

TEST(Script, WithByteOrderMarkAndCrlfBuildsAndHasRightColumns) {
  Project project;
  project.write("main.c", program_printing("EXTRA"));
  project.write("build.star",
                "\xEF\xBB\xBF"
                "def build(ctx):\r\n    ctx.native(public_defines = ['EXTRA=5'])\r\n");
  EXPECT_EQ(project.run().out, "5\n");
  project.write("build.star", "\xEF\xBB\xBFx = unknown\r\n");
  EXPECT_TRUE(contains(project.build().err, "build.star:1:5"));
  project.write("build.star", "\xEF\xBB\xBFx = 1\r\ny =  unknown\r\n");
  EXPECT_TRUE(contains(project.build().err, "build.star:2:6"));
}

class Sdk : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project.use_toolchain(GetParam());
    project.set_env("SDK_DIR", project.path("../the sdk"));
    project.write("main.c", program_printing("sdk() + OFFSET", "#include <sdk.h>"));
    project.write("../the sdk/include/sdk.h", "int sdk(void);\n#define OFFSET 10\n");
  }

  void use_sdk(const std::string& more = {}) const {
    script(project, R"(
    sdk = ctx.env("SDK_DIR")
    ctx.native(include = [sdk + "/include"])
    ctx.link_search(sdk + "/lib")
    ctx.link_lib("sdk")
)" + more);
  }

  Project project;
};

INSTANTIATE_TEST_SUITE_P(Each, Sdk, testing::Values("host", "zig"), parameter_name);

TEST_P(Sdk, HeadersAndArchivesOutsideTheProjectEnterTheKeys) {
  use_sdk();
  make_archive(project, "../the sdk/lib/libsdk.a", {"int sdk(void) { return 1; }\n"});
  EXPECT_EQ(project.run().out, "11\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  make_archive(project, "../the sdk/lib/libsdk.a", {"int sdk(void) { return 2; }\n"});
  EXPECT_EQ(project.run().out, "12\n");
  project.write("../the sdk/include/sdk.h", "int sdk(void);\n#define OFFSET 20\n");
  EXPECT_EQ(project.run().out, "22\n");
}

TEST_P(Sdk, MayBeNamedRelativeToThePackage) {
  use_sdk();
  project.set_env("SDK_DIR", "../the sdk");
  make_archive(project, "../the sdk/lib/libsdk.a", {"int sdk(void) { return 1; }\n"});
  EXPECT_EQ(project.run().out, "11\n");
}

TEST_P(Sdk, SharedLibraryLiesBesideTheProgramAndFollowsTheSdk) {
  use_sdk("    ctx.beside_binary(sdk + '/lib/libsdk.so')");
  make_shared_library(project, "../the sdk/lib/libsdk.so", "libsdk.so", "int sdk(void) { return 1; }\n");
  EXPECT_EQ(project.run().out, "11\n");
  make_shared_library(project, "../the sdk/lib/libsdk.so", "libsdk.so", "int sdk(void) { return 2; }\n");
  ASSERT_EQ(project.build().status, 0);
  project.remove("../the sdk");
  EXPECT_EQ(project.execute({project.output()}).out, "12\n");
}

TEST_P(Sdk, MissingFileIsReportedAtTheLineThatNamesIt) {
  use_sdk("    ctx.beside_binary(sdk + '/bin/absent.so')");
  make_archive(project, "../the sdk/lib/libsdk.a", {"int sdk(void) { return 1; }\n"});
  const Result result = project.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, script_line(project, "absent.so")));
}

}  // namespace
}  // namespace tenon::test
