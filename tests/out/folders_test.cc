// Which folders Tenon takes for its outputs and its cache, and which it refuses.

#include <fcntl.h>
#include <sys/file.h>

#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* program = "debug/x86_64-linux-gnu/app";

void depend_on_a_neighbour(const Project& project) {
  project.neighbour("dep", "[native]\nsources = ['dep.c']");
  project.write("../dep/dep.c", "int dep;\n");
  project.extend_manifest("[dependencies]\ndep = { path = '../dep' }");
}

TEST(OutFolder, OfSomeoneElseIsRefusedAndLeftAsItWas) {
  Project project;
  project.write("out/compile_commands.json", "CMake's\n");
  fs::create_symlink("out/compile_commands.json", project.path("compile_commands.json"));
  for (const char* command : {"build", "clean", "fetch", "audit"}) {
    const Result result = project.tenon({command});
    EXPECT_TRUE(refused(result, "ENV0008", 2));
    EXPECT_TRUE(contains(result.err, "--out"));
  }
  EXPECT_EQ(project.run({"--out", "../elsewhere"}).out, "1\n");
  EXPECT_EQ(files_below(project.path("out")).size(), 1);
  EXPECT_EQ(project.read("compile_commands.json"), "CMake's\n");
}

TEST(OutFolder, ThatIsEmptyIsTakenAlsoThroughALink) {
  Project project;
  fs::create_directory(project.path("../disk"));
  fs::create_directory_symlink("../disk", project.path("out"));
  EXPECT_EQ(project.run().out, "1\n");
  project.clean();
  EXPECT_TRUE(fs::is_empty(project.path("../disk")));
}

TEST(OutFolder, IsJudgedOnlyWhenNoOtherBuildIsChangingIt) {
  Project project;
  for (const char* file : {"out/.lock", "out/midway"}) project.write(file, "");
  EXPECT_TRUE(refused(project.build(), "ENV0008", 2));

  const Descriptor lock{open(project.path("out/.lock").c_str(), O_RDONLY | O_CLOEXEC), "open"};
  ASSERT_EQ(flock(lock.get(), LOCK_EX), 0);
  Process build = project.start("build");
  build.wait_for_text("Waiting for another build");
  project.remove("out/midway");
  ASSERT_EQ(flock(lock.get(), LOCK_UN), 0);
  EXPECT_EQ(build.wait().status, 0);
}

TEST(OutFolder, WithoutAMarkOrAListIsKnownByItsStateFile) {
  Project project;
  const std::string manifest = project.read("tenon.toml");
  project.extend_manifest("[bin.old]\nsources = ['main.c']\n");
  ASSERT_EQ(project.build().status, 0);
  for (const char* file : {"out/.tenon-out", "out/.outputs", "../cache/.tenon-cache"}) project.remove(file);
  write_file(project.output("app.ini"), "mine\n");
  project.write("../cache/notes.txt", "mine\n");
  project.write("tenon.toml", manifest);
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_FALSE(fs::exists(project.output("old")));
  EXPECT_TRUE(fs::exists(project.output("app.ini")));
}

TEST(OutFolder, CopiedWithItsLinksFollowedBuildsAndIsCleaned) {
  Project project;
  depend_on_a_neighbour(project);
  ASSERT_EQ(project.build().status, 0);
  for (const char* copy : {"../one", "../two"})
    ASSERT_EQ(project.execute({"cp", "-rL", ".", copy}).status, 0);
  EXPECT_EQ(project.run({"-C", "../one"}).out, "1\n");
  EXPECT_EQ(project.tenon({"clean", "-C", "../two"}).status, 0);
  EXPECT_FALSE(project.has("../two/out"));
  EXPECT_TRUE(project.has("../dep/dep.c"));
}

TEST(OutOption, GivesTheSameKeysAndBytesAndServesEveryCommand) {
  Project project;
  depend_on_a_neighbour(project);
  ASSERT_EQ(project.build().status, 0);
  const std::string bytes = read_file(project.output());
  project.clean();

  const Path moved = project.path("../moved") / program;
  const Report report = project.build_report({"--out", "../moved"});
  EXPECT_EQ(report.ran(), Words{});
  EXPECT_EQ(report.only("artifact")["path"], moved);
  EXPECT_TRUE(same_bytes(read_file(moved), bytes));
  EXPECT_TRUE(contains(project.read("compile_commands.json"), "main.c"));

  project.set_env("TENON_OUT_DIR", project.path("../moved"));
  EXPECT_EQ(project.run().out, "1\n");
  for (const Words& words :
       {Words{"audit"}, Words{"audit", moved}, Words{"why", moved}, Words{"fetch"}, Words{"graph"}})
    EXPECT_EQ(project.tenon(words).status, 0) << words[0];
  EXPECT_TRUE(contains(project.start("verify").wait().err, moved.string()));
  EXPECT_EQ(project.start("install", {"--prefix", "../prefix"}).wait().status, 0);
  EXPECT_TRUE(project.has("../prefix/bin/app"));
  EXPECT_FALSE(project.has("out"));
  project.clean();
  EXPECT_FALSE(project.has("../moved"));
  EXPECT_FALSE(fs::is_symlink(project.path("compile_commands.json")));
}

TEST(OutOption, MessagesAndEditorsFindAGeneratedFileThere) {
  Project project;
  project.write("build.star",
                "def build(ctx):\n  ctx.native(sources = [ctx.write('made.c', '#error no\\n')])\n");
  const Result result = project.build({"--out", "../moved"});
  const Path made = project.path("../moved/debug/x86_64-linux-gnu/gen/app/made.c");
  EXPECT_TRUE(contains(result.err, made.string() + ":1:"));
  EXPECT_TRUE(contains(project.read("compile_commands.json"), made.string()));
  EXPECT_TRUE(fs::exists(made));
}

TEST(OutOption, FolderInsideThePackageIsNeverPartOfIt) {
  Project project;
  project.manifest("[bin.app]\nsources = ['**/*.c']");
  project.write("build.star", "def build(ctx):\n  ctx.write('unused.c', '#error no source\\n')\n");
  for (const char* folder : {"build", "second", "build", "out"})
    EXPECT_EQ(project.run({"--out", folder}).out, "1\n");
}

TEST(OutOption, FolderOfAnotherProjectIsRefusedUntilThatHasGone) {
  Project first;
  Project second;
  second.write("value.h", "#define VALUE 2\n");
  const TempFolder shared;
  for (Project* project : {&first, &second}) project->set_env("TENON_OUT_DIR", shared.path());
  EXPECT_EQ(first.run().out, "1\n");
  EXPECT_TRUE(refused(second.run(), "ENV0008", 2));
  EXPECT_TRUE(refused(second.tenon({"clean"}), "ENV0008", 2));
  first.remove("tenon.toml");
  EXPECT_EQ(second.run().out, "2\n");
}

TEST(OutOption, ServesSourcesThatAreReadOnly) {
  Project project;
  project.use_ordinary_user();
  ASSERT_EQ(project.execute({"chmod", "a-w", "."}).status, 0);
  EXPECT_TRUE(contains(project.build().err, "--out"));
  EXPECT_EQ(project.run({"--out", "../moved"}).out, "1\n");
  EXPECT_EQ(project.build({"--out", "../moved"}).text(), "");
  EXPECT_EQ(project.tenon({"clean", "--out", "../moved"}).status, 0);
}

TEST(CacheFolder, OfSomeoneElseIsRefusedAndLeftAsItWas) {
  Project project;
  project.write("../cache/tmp/2026-12-01/notes.txt", "mine\n");
  EXPECT_TRUE(refused(project.build(), "ENV0008", 2));
  EXPECT_TRUE(refused(project.tenon({"cache", "gc"}), "ENV0008", 2));
  EXPECT_EQ(files_below(project.cache()).size(), 1);
}

TEST(CacheFolder, EvictionSparesWhatTheUserPutThereLater) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  const Words files{"../cache/tmp/2026-12-01/notes.txt", "../cache/tmp/2026-12/notes.txt"};
  for (const std::string& file : files) project.write(file, "mine\n");
  ASSERT_EQ(project.tenon({"cache", "gc", "--limit", "0"}).status, 0);
  for (const std::string& file : files) EXPECT_TRUE(project.has(file));
}

TEST(OutFolder, IsNotRefusedForWhatTenonItselfPutThere) {
  Project project;
  EXPECT_TRUE(refused(project.test({"--junit", "out/j.xml", "--profile", "no/pe"}), "CLI0001", 2));
  ASSERT_EQ(project.build({"--out", "out/ci"}).status, 0);
  EXPECT_EQ(project.run().out, "1\n");
  project.clean();
  EXPECT_TRUE(fs::exists(project.path("out/ci") / program));
}

TEST(OutFolder, IsNotMadeByAQuestion) {
  Project project;
  project.use_ordinary_user();
  ASSERT_EQ(project.execute({"chmod", "a-w", "."}).status, 0);
  for (const char* command : {"audit", "why"}) {
    EXPECT_TRUE(refused(project.tenon({command}), "AUD0001"));
    EXPECT_TRUE(refused(project.tenon({command, "--out", "../moved"}), "AUD0001"));
  }
  EXPECT_FALSE(project.has("../moved"));
}

}  // namespace
}  // namespace tenon::test
