// No folder, header, source or script is passed over in silence.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

// The program prints the VALUE of the first config.h: 7 in board/x and ../shared, and 1 in defaults.
class Searching : public testing::Test {
 protected:
  Searching() {
    project_.write("main.c", program_printing("VALUE", "#include <config.h>"));
    project_.write("board/x/config.h", "#define VALUE 7\n");
    project_.write("../shared/config.h", "#define VALUE 7\n");
    project_.write("defaults/config.h", "#define VALUE 1\n");
  }

  Result run_with(const std::string& keys) {
    project_.manifest("[bin.app]\nsources = ['main.c']\n" + keys);
    return project_.run();
  }

  Project project_;
};

TEST_F(Searching, FolderInTheWrongCaseOrWithABackslashIsRefused) {
  for (const std::string keys :
       {"include = ['Board/x', 'defaults']", "privateInclude = ['board\\x', 'defaults']",
        "flags = ['-isystem', 'board/X', '-Idefaults']"}) {
    const Result result = run_with(keys);
    EXPECT_TRUE(refused(result, "PKG0002")) << keys;
    EXPECT_TRUE(contains(result.err, "\"board/x\""));
  }
}

TEST_F(Searching, FolderOfAFlagThatNoStepCanSeeIsRefused) {
  project_.write(".private/config.h", "#define VALUE 7\n");
  fs::create_directory_symlink("../shared", project_.path("linked"));
  for (const std::string& folder :
       Words{"../shared", project_.path("../shared"), project_.path("board/x"), ".private", "linked"}) {
    EXPECT_TRUE(refused(run_with("flags = ['-I" + folder + "', '-Idefaults']"), "PKG0002")) << folder;
    EXPECT_TRUE(refused(run_with("include = ['defaults']\nlinkFlags = ['-L" + folder + "']"), "PKG0002"));
  }
  EXPECT_EQ(run_with("flags = ['-Idefaults', '-I/usr/include']").out, "1\n");
}

TEST_F(Searching, AbsentFolderGetsAWarningUntilItIsThere) {
  const Result first = run_with("include = ['boards', 'defaults']");
  EXPECT_EQ(first.out, "1\n");
  EXPECT_TRUE(contains(first.err, "warning[PKG0016]"));
  EXPECT_TRUE(contains(first.err, "did you mean \"board\""));
  EXPECT_TRUE(contains(project_.build().err, "warning[PKG0016]"));
  project_.write("boards/config.h", "#define VALUE 3\n");
  const Result last = project_.run();
  EXPECT_EQ(last.out, "3\n");
  EXPECT_TRUE(lacks(last.err, "warning"));
}

TEST_F(Searching, HeaderThatLinksOutOfSightIsRefusedThoughAResultIsCached) {
  ASSERT_EQ(run_with("include = ['board', 'defaults']").out, "1\n");
  project_.write(".private/config.h", "#define VALUE 7\n");
  for (const std::string& target :
       Words{"../../shared/config.h", project_.path("../shared/config.h"), "../.private/config.h"}) {
    fs::create_symlink(target, project_.path("board/config.h"));
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "BLD0013")) << target;
    EXPECT_TRUE(contains(result.err, "board/config.h"));
    fs::remove(project_.path("board/config.h"));
  }
  fs::create_symlink("x/config.h", project_.path("board/config.h"));
  fs::create_symlink("../../shared/config.h", project_.path("board/unused.h"));
  EXPECT_EQ(project_.run().out, "7\n");
}

TEST_F(Searching, UnreadableFolderOfHeadersIsRefused) {
  project_.use_ordinary_user();
  fs::permissions(project_.path("board/x"), fs::perms::none);
  EXPECT_TRUE(refused(run_with("include = ['board/x', 'defaults']"), "PKG0002"));
  project_.write("main.c", program_printing("VALUE", "#include <x/config.h>"));
  project_.write("defaults/x/config.h", "#define VALUE 1\n");
  EXPECT_TRUE(refused(run_with("include = ['board', 'defaults']"), "BLD0013"));
}

// The program prints how many of the other sources were compiled.
class Matching : public testing::Test {
 protected:
  Matching() {
    use_sources("['src/**/*.c']");
    project_.write("src/main.c", program_printing("count", "int count;"));
  }

  void use_sources(const std::string& keys) { project_.manifest("[bin.app]\nsources = " + keys); }
  void add_source(const std::string& path) {
    project_.write(path,
                   "extern int count;\n__attribute__((constructor)) static void add(void) { ++count; }\n");
  }
  void link(const std::string& path, const std::string& target) {
    fs::create_symlink(target, project_.path(path));
  }

  Project project_;
};

TEST_F(Matching, DoubleStarFollowsLinksAndTakesEachFileOnce) {
  add_source("real/deep/a.c");
  add_source("src/own/b.c");
  link("src/first", "../real");
  link("src/second", "../real/deep");
  link("src/again", "own");
  link("src/alias.c", "own/b.c");
  link("src/own/up", "..");
  link("real/round", "../src");
  EXPECT_EQ(project_.build_report().ran("compile"),
            (Words{"src/first/deep/a.c", "src/main.c", "src/own/b.c"}));
  add_source("real/c.c");
  EXPECT_EQ(project_.run().out, "3\n");
  use_sources("['src/**/*.c', 'real/*.c']");
  EXPECT_EQ(project_.run().out, "3\n");
}

TEST_F(Matching, LinkChoosesAmongExcludedFolders) {
  add_source("src/ports/one/a.c");
  add_source("src/ports/two/a.c");
  link("src/port", "ports/two");
  use_sources("['src/**/*.c']\nexclude = ['src/ports/**']");
  EXPECT_EQ(project_.build_report().ran("compile"), (Words{"src/main.c", "src/port/a.c"}));
}

TEST_F(Matching, FolderLinkedOutOfThePackageIsRefusedUntilItIsExcluded) {
  add_source("../outside/a.c");
  link("src/more", "../../outside");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, "src/more"));
  project_.manifest("exclude = ['src/more']\n[bin.app]\nsources = ['src/**/*.c']");
  EXPECT_EQ(project_.run().out, "0\n");
}

TEST_F(Matching, FolderLinkedOutOfATreeIsRefusedUntilItIsExcluded) {
  add_source("../tree/a.c");
  add_source("../outside/b.c");
  link("../tree/build", "../outside");
  const std::string tree = "\n[native.vendor]\ntree = { path = '../tree' }";
  use_sources("['src/*.c', '@tree/**/*.c']" + tree);
  EXPECT_TRUE(contains(project_.build().err, "\"@tree/build/**\""));
  use_sources("['src/*.c', '@tree/**/*.c']\nexclude = ['@tree/build/**']" + tree);
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Matching, SourceThatLinksToNothingIsRefused) {
  link("src/plug.c", "../gone/plug.c");
  EXPECT_TRUE(contains(line_with(project_.build().err, "PKG0002"), "src/plug.c"));
}

TEST_F(Matching, LinkToAHiddenFolderNamesTheFolderToTakeIn) {
  add_source(".more/a.c");
  link("src/more", "../.more");
  EXPECT_TRUE(contains(project_.build().err, "include = [\".more\"]"));
}

TEST_F(Matching, DataAndPublicHeadersComeUnderEachOfTheirNames) {
  project_.write("include/v2/a.h", "");
  project_.write("include/other/b.h", "");
  link("include/current", "v2");
  link("include/v2/there", "../other");
  link("include/other/back", "../v2");
  project_.write("t.c",
                 "#include <unistd.h>\nint main(void) { return access(\"include/current/a.h\", R_OK); }\n");
  project_.manifest("[native]\ninclude = ['include']\n[test.t]\nsources = ['t.c']\ndata = ['include/**']");
  EXPECT_EQ(project_.test().status, 0);
  ASSERT_EQ(project_.build({"--lib"}).status, 0);
  EXPECT_TRUE(project_.has(project_.output("include/current/a.h")));
  EXPECT_TRUE(project_.has(project_.output("include/v2/a.h")));
}

TEST_F(Matching, UnreadableFolderIsRefusedInAManifestAndInAScript) {
  project_.use_ordinary_user();
  add_source("src/locked/a.c");
  ASSERT_EQ(project_.run().out, "1\n");
  fs::permissions(project_.path("src/locked"), fs::perms::none);
  EXPECT_TRUE(refused(project_.build(), "PKG0002"));
  use_sources("['src/main.c']");
  project_.write("build.star", "def build(ctx):\n    ctx.glob('src/**/*.c')\n");
  EXPECT_TRUE(contains(project_.build().err, "'src/locked' cannot be read"));
}

TEST_F(Matching, FileOfTenonsInTheWrongCaseIsRefused) {
  for (const std::string name : {"Build.star", "BUILD.star"}) {
    ASSERT_EQ(project_.run().out, "0\n");
    project_.write(name, "def build(ctx):\n    pass\n");
    EXPECT_TRUE(refused(project_.build(), "PKG0002")) << name;
    project_.remove(name);
  }
  project_.write("inner/Tenon.toml", "[package]\nname = 'inner'\n");
  EXPECT_TRUE(refused(project_.build({"-C", "inner"}), "PKG0002"));
  project_.write("Tenon.lock", "");
  project_.clean();
  EXPECT_TRUE(refused(project_.build(), "PKG0002"));
}

TEST_F(Matching, ScriptThatLinksOutOfThePackageIsRefused) {
  project_.write("../common.star", "def build(ctx):\n    pass\n");
  link("build.star", "../common.star");
  EXPECT_TRUE(refused(project_.build(), "PKG0002"));
}

}  // namespace
}  // namespace tenon::test
