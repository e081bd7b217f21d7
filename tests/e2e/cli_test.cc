// The commands as a user meets them: options, exit statuses, messages and the files that tools read.

#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* escape = "\x1b[";

TEST(Help, ListsTheCommandsAndEachHasAnExample) {
  Project project;
  const Result overview = project.tenon({"--help"});
  EXPECT_EQ(overview.status, 0);
  for (const std::string verb :
       {"init", "build", "run", "test", "bench", "explain", "cache", "clean", "doctor"}) {
    EXPECT_TRUE(contains(overview.out, verb));
    const Result help = project.tenon({verb, "--help"});
    EXPECT_EQ(help.status, 0) << verb;
    EXPECT_TRUE(contains(help.out, "Example"));
    EXPECT_TRUE(contains(help.out, "tenon " + verb));
  }
}

TEST(Help, EveryCodeIsExplained) {
  Project project;
  for (const std::string code :
       {"BLD0001", "BLD0007", "BLD0008", "CLI0001", "ENV0001", "ENV0002", "ENV0003", "ENV0004", "PKG0001",
        "PKG0002", "PKG0003", "PKG0004", "PKG0005", "PKG0008", "PKG0010", "PKG0013", "TST0001"}) {
    const Result result = project.tenon({"explain", code});
    EXPECT_EQ(result.status, 0) << code;
    EXPECT_TRUE(contains(result.out, code));
  }
}

TEST(Usage, MistakeEndsWithStatusTwo) {
  Project project;
  for (const Words& words : {Words{"biuld"}, Words{"build", "--no-such-option"}, Words{"build", "-j", "many"},
                             Words{"build", "--sandbox", "paper"}, Words{"build", "--toolchain", "abacus"},
                             Words{"explain", "XYZ9999"}}) {
    EXPECT_TRUE(refused(project.tenon(words), "CLI0001", 2)) << words.back();
  }
}

TEST(Usage, UnknownNameOrProfileGetsTheKnownOnes) {
  Project project;
  project.manifest("[bin.server]\nsources = ['main.c']");
  const Result name = project.build({"sever"});
  EXPECT_TRUE(refused(name, "CLI0001", 2));
  EXPECT_TRUE(contains(name.err, "server"));
  const Result profile = project.build({"--profile", "relaese"});
  EXPECT_TRUE(refused(profile, "CLI0001", 2));
  EXPECT_TRUE(contains(profile.err, "release"));
}

TEST(Usage, FolderWithoutAManifestIsToldOfInit) {
  Project project;
  project.remove("tenon.toml");
  const Result result = project.build();
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, "tenon init"));
  EXPECT_FALSE(project.has("out"));
}

TEST(Init, StartsAProgramThatRuns) {
  Project project;
  fs::create_directory(project.path("../fresh"));
  ASSERT_EQ(project.tenon({"init", "-C", "../fresh"}).status, 0);
  EXPECT_TRUE(contains(project.read("../fresh/tenon.toml"), "name = \"fresh\""));
  const Result result = project.run({"-C", "../fresh"});
  EXPECT_EQ(result.status, 0);
  EXPECT_NE(result.out, "");
}

TEST(Init, StartsALibraryThatOthersCanUse) {
  Project project;
  fs::create_directory(project.path("../fresh"));
  ASSERT_EQ(project.tenon({"init", "--lib", "-C", "../fresh"}).status, 0);
  EXPECT_EQ(project.build_report({"-C", "../fresh"}).only("artifact")["kind"], "library");
  project.extend_manifest("[dependencies]\nfresh = { path = '../fresh' }");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Init, LeavesAnExistingPackageAlone) {
  Project project;
  const std::string before = project.read("tenon.toml");
  EXPECT_EQ(project.tenon({"init"}).status, 2);
  EXPECT_EQ(project.read("tenon.toml"), before);
}

TEST(Build, FindsThePackageFromAFolderWithinIt) {
  Project project;
  project.write("docs/deep/notes.txt", "");
  EXPECT_EQ(project.build({"-C", "docs/deep"}).status, 0);
  EXPECT_TRUE(project.has(project.output()));
}

TEST(Build, NamesPickWhatIsBuilt) {
  Project project;
  project.write("tools/tool.c", program_printing("2"));
  project.extend_manifest("[bin.tool]\nsources = ['tools/tool.c']");
  EXPECT_EQ(project.build_report({"tool"}).ran("compile"), Words{"tools/tool.c"});
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
}

TEST(Build, SaysItsStepsOnStandardError) {
  Project project;
  project.write("a.c", "int a;\n");
  project.write("b.c", "int b;\n");
  const Result first = project.build();
  EXPECT_EQ(first.out, "");
  EXPECT_TRUE(contains(first.err, "Compiling 3 of 3 C units of app"));
  EXPECT_TRUE(contains(first.err, "Linking app"));
  EXPECT_TRUE(lacks(first.err, "running:"));
  project.write("a.c", "int a = 1;\n");
  const Result second = project.build({"-v"});
  EXPECT_TRUE(contains(second.err, "Compiling 1 of 3 C units of app"));
  EXPECT_TRUE(contains(line_with(second.err, "a.c"), "running:"));
}

TEST(Build, HasALiveCounterOnlyOnATerminal) {
  Project project;
  project.write("counted.c", "int counted;\n");
  const Result piped = project.build();
  EXPECT_TRUE(lacks(piped.err, "counted.c"));
  EXPECT_TRUE(lacks(piped.err, "\r"));
  EXPECT_TRUE(lacks(piped.err, escape));
  project.command().terminal = true;
  project.set_env("TERM", "xterm");
  project.write("counted.c", "int counted = 1;\n");
  EXPECT_TRUE(contains(project.build().err, "counted.c"));
}

TEST(Run, PassesOnArgumentsFolderEnvironmentAndStatus) {
  Project project;
  project.write("main.c", R"(#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("[%s]", argv[i]);
  printf(" %s %s\n", getenv("NOTE"), getcwd(NULL, 0));
  return 42;
}
)");
  project.set_env("NOTE", "mine");
  const Result result = project.run({"--", "--release", "a b", ""});
  EXPECT_EQ(result.out, "[--release][a b][] mine " + project.root().string() + "\n");
  EXPECT_EQ(result.status, 42);
}

TEST(Run, PassesOnTheSignalThatEndedTheProgram) {
  Project project;
  project.write("main.c", program_printing("raise(SIGTERM)", "#include <signal.h>"));
  EXPECT_EQ(project.run().status, 128 + SIGTERM);
}

TEST(Run, GivesTheProgramStandardInput) {
  Project project;
  project.write("main.c", program_printing("getchar() - '0'"));
  project.command().words = {"sh", "-c", R"(echo 7 | "$@")", "sh"};
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Run, AsksWhichOfSeveralBinaries) {
  Project project;
  project.manifest("[bin.client]\nsources = ['main.c']\n[bin.server]\nsources = ['main.c']");
  const Result result = project.run();
  EXPECT_TRUE(refused(result, "CLI0001", 2));
  EXPECT_TRUE(contains(result.err, "client"));
  EXPECT_TRUE(contains(result.err, "server"));
}

TEST(Run, DoesNotRunTheOldProgramAfterAFailedBuild) {
  Project project;
  EXPECT_EQ(project.run().out, "1\n");
  project.write("value.h", "#error broken\n");
  const Result result = project.run();
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.out, "");
}

TEST(Json, ReportsStepsArtifactsAndASummary) {
  Project project;
  const Report report = project.build_report();
  EXPECT_EQ(report.ran("compile"), Words{"main.c"});
  EXPECT_EQ(report.ran("link").size(), 1U);
  const Record artifact = report.only("artifact");
  EXPECT_EQ(artifact["kind"], "binary");
  EXPECT_EQ(artifact["name"], "app");
  EXPECT_EQ(project.path(artifact["path"]), project.output());
  const Record summary = report.only("summary");
  EXPECT_EQ(summary["errors"], "0");
  EXPECT_EQ(summary["warnings"], "0");
  EXPECT_EQ(summary["ran"], std::to_string(report.ran().size()));
}

TEST(Json, BuildThatDoesNothingStillNamesItsArtifacts) {
  Project project;
  const Record first = project.build_report().only("artifact");
  EXPECT_EQ(project.build_report().only("artifact").fields, first.fields);
}

TEST(Json, StaysValidWhenAMessageIsNotUtf8) {
  Project project;
  project.wrap_compile_of("main.c", R"(printf 'caf\351 "quoted"\n' >&2; exit 1)");
  const Report report = project.build_report({}, 1);
  EXPECT_EQ(report.only("diagnostic")["code"], "BLD0001");
}

TEST(Messages, OfUnitsThatCompileSideBySideAreNotMixed) {
  Project project;
  project.write("noisy_a.c", "int a;\n");
  project.write("noisy_b.c", "int b;\n");
  project.wrap_compile_of("noisy_?.c", R"(seq -f "${word##*_}:1:1: warning: %g" 2000 >&2; cc "$@")");
  const Result result = project.build({"-j", "3"});
  for (const std::string unit : {"a.c", "b.c"}) {
    const std::string whole = run({"seq", "-f", unit + ":1:1: warning: %g", "2000"}).out;
    EXPECT_TRUE(static_cast<bool>(contains(result.err, whole))) << unit;
  }
}

// A compiler's colours are on the line of its message, which Tenon's own colours are not.
TEST(Messages, AreColouredOnATerminalOrOnRequestWithoutCompilingAgain) {
  Project project;
  project.set_env("TERM", "xterm");
  project.write("value.h", "#warning mend me\n#define VALUE 1\n");
  const Result piped = project.build();
  EXPECT_TRUE(contains(piped.err, "value.h:1:2: warning:"));
  EXPECT_TRUE(lacks(piped.err, escape));
  EXPECT_TRUE(contains(line_with(project.build({"--color", "always"}).err, "mend me"), escape));
  project.command().terminal = true;
  const Result terminal = project.build();
  EXPECT_TRUE(contains(line_with(terminal.err, "mend me"), escape));
  EXPECT_TRUE(lacks(terminal.err, "Compiling"));
  EXPECT_TRUE(contains(project.build({"--color", "never"}).err, "value.h:1:2: warning:"));
}

// The sources of the compilation database, relative to the project, sorted.
Words database_files(const Project& project) {
  Words files;
  for (const Record& entry : parse_records(project.read("compile_commands.json"))) {
    files.push_back(
        (Path{entry["directory"]} / entry["file"]).lexically_normal().lexically_relative(project.root()));
  }
  std::ranges::sort(files);
  return files;
}

TEST(CompileCommands, NameLocalFilesWhereTheUserKeepsThem) {
  Project project;
  project.neighbour("lib", "[native]\nsources = ['lib.c']");
  project.write("../lib/lib.c", "int lib;\n");
  project.extend_manifest("[dependencies]\nlib = { path = '../lib' }");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(database_files(project), (Words{"../lib/lib.c", "main.c"}));
}

TEST(CompileCommands, AreWrittenWhenTheBuildFails) {
  Project project;
  project.write("broken.c", "#error broken\n");
  EXPECT_EQ(project.build().status, 1);
  EXPECT_EQ(database_files(project), (Words{"broken.c", "main.c"}));
}

TEST(CompileCommands, FollowTheLastBuild) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  ASSERT_EQ(project.build({"--release"}).status, 0);
  EXPECT_TRUE(contains(project.read("compile_commands.json"), "NDEBUG"));
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(lacks(project.read("compile_commands.json"), "NDEBUG"));
}

TEST(Clean, SparesFilesThatTenonNeverWrote) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  for (const char* file : {"out/src/mine.txt", "out/tmp/mine.txt", "out/.gitignore"})
    project.write(file, "mine\n");
  project.clean();
  for (const char* file : {"out/src/mine.txt", "out/tmp/mine.txt", "out/.gitignore"})
    EXPECT_EQ(project.read(file), "mine\n");
  EXPECT_FALSE(project.has("out/debug"));
}

TEST(Outputs, LinkInPlaceOfOneOfTheirFoldersIsNotEmptied) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.write("../elsewhere/mine.txt", "mine\n");
  std::filesystem::create_directory_symlink(project.path("../elsewhere"), project.output("bindings"));
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
  EXPECT_EQ(project.read("../elsewhere/mine.txt"), "mine\n");
}

TEST(Outputs, GeneratedFolderThatMovesDownLeavesTheCacheWhole) {
  Project project;
  for (const std::string folder : {"x", "x/y", "x"}) {
    project.write("build.star",
                  "def build(ctx):\n  ctx.run([ctx.host_tool('sh'), '-c', 'mkdir -p x/y; echo " + folder +
                      " >x/y/v'], cwd = '@gen', output_dirs = ['" + folder + "'])\n");
    ASSERT_EQ(project.build().status, 0);
    EXPECT_EQ(read_file(project.output("gen/app/x/y/v")), folder + "\n");
  }
  EXPECT_EQ(project.tenon({"cache", "verify"}).status, 0);
}

TEST(Outputs, FileBesideTheBinaryCannotTakeItsName) {
  Project project;
  project.write("data/app", "text\n");
  project.write("build.star", "def build(ctx):\n  ctx.beside_binary('data/app')\n");
  EXPECT_TRUE(refused(project.build(), "BLD0006"));
}

TEST(Diagnostics, TokenInTheQueryOfAUrlIsMasked) {
  Project project;
  project.extend_manifest(
      "[dependencies]\nutil = { git = 'https://example.org/util?token=SECRET', tag = 'v1' }");
  for (const Words& words : {Words{"--offline"}, Words{"--offline", "--json"}}) {
    const Result result = project.build(words);
    EXPECT_TRUE(contains(result.text(), "PKG0007"));
    EXPECT_TRUE(lacks(result.text(), "SECRET"));
  }
}

}  // namespace
}  // namespace tenon::test
