// One Linux machine builds for every target, runs what it can, and makes the same bytes as any other.

#include <gtest/gtest.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <thread>

#include "link/tools.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

TEST(Target, UnknownTripleListsTheKnownOnes) {
  Project project;
  const Result result = project.build({"--target", "sparc-solaris"});
  EXPECT_TRUE(failed_with(result, "CLI0001", 2));
  for (const char* triple : {"sparc-solaris", x86_linux, arm_linux, musl, "aarch64-linux-musl", windows,
                             x86_macos, arm_macos, wasi}) {
    EXPECT_TRUE(contains(result.err, triple));
  }
}

TEST(Target, GlibcVersionMustBeANumberOnAGlibcTarget) {
  Project project;
  for (const char* triple : {"x86_64-linux-gnu.new", "x86_64-linux-gnu.", "x86_64-linux-musl.2.28"}) {
    EXPECT_TRUE(failed_with(project.build({"--target", triple}), "CLI0001", 2)) << triple;
  }
}

TEST(Target, HostToolchainBuildsForThisMachineAlone) {
  Project project;
  EXPECT_EQ(project.run({"--target", x86_linux}).out, "1\n");
  EXPECT_TRUE(refused(project.build({"--target", windows}), "BLD0004"));
}

TEST(Target, OneBuildMakesAProgramForEachTargetNamed) {
  struct Expected {
    std::string file;
    std::string format;
  };
  const std::map<std::string, Expected> programs{
      {x86_linux, {"app", "elf64-x86-64"}},    {arm_linux, {"app", "elf64-littleaarch64"}},
      {musl, {"app", "elf64-x86-64"}},         {windows, {"app.exe", "coff-x86-64"}},
      {arm_macos, {"app", "mach-o arm64"}},    {x86_macos, {"app", "mach-o 64-bit x86-64"}},
      {wasi, {"app.wasm", "file format wasm"}}};
  Project project;
  project.use_toolchain("zig");
  Words options;
  for (const auto& [target, expected] : programs) {
    options.insert(options.end(), {"--target", target});
  }
  EXPECT_EQ(project.build_report(options).all("artifact").size(), programs.size());
  for (const auto& [target, expected] : programs) {
    EXPECT_TRUE(
        contains(objdump(project, {"-h"}, output_for(project, target, expected.file)), expected.format));
  }
  EXPECT_EQ(project.build_report(options).all("action").size(), 0);
}

TEST(Target, BuildForOneTargetLeavesAnotherUpToDate) {
  Project project;
  project.use_toolchain("zig");
  must(project.build());
  must(project.build({"--target", windows}));
  EXPECT_EQ(project.execute({project.output()}).out, "1\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Target, TablesOfItsSystemArchitectureAndTripleApplyAndNoOthers) {
  Project project;
  prepare_to_run(project, arm_linux);
  project.extend_manifest(R"(
[bin.app.unix]
defines = ["UNIX=1"]
[bin.app.linux]
defines = ["LINUX=20"]
[bin.app.aarch64]
defines = ["ARM=300"]
[bin.app.aarch64-linux-gnu]
defines = ["TRIPLE=4000"]
[bin.app.x86_64]
flags = ["--no-such-flag"]
[bin.app.windows]
flags = ["--no-such-flag"])");
  project.write("value.h", "#define VALUE UNIX + LINUX + ARM + TRIPLE\n");
  EXPECT_EQ(project.run({"--target", arm_linux}).out, "4321\n");
}

TEST(Target, MuslProgramNeedsNoLoaderAndNoLibrary) {
  Project project;
  project.use_toolchain("zig");
  must(project.build({"--target", musl}));
  const std::string headers = objdump(project, {"-p"}, output_for(project, musl, "app"));
  EXPECT_TRUE(lacks(headers, "INTERP"));
  EXPECT_TRUE(lacks(headers, "NEEDED"));
  EXPECT_EQ(project.execute({output_for(project, musl, "app")}).out, "1\n");
}

TEST(Target, GlibcVersionPicksTheHeadersAndKeepsNewerFunctionsOut) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest("[bin.app.x86_64-linux-gnu]\ndefines = ['HUNDREDS=200']");
  project.write("value.h", "#define VALUE HUNDREDS + __GLIBC_MINOR__\n");
  EXPECT_EQ(project.run({"--target", old_glibc}).out, "228\n");
  EXPECT_TRUE(project.has(output_for(project, old_glibc, "app")));

  project.write("value.h", "int gettid(void);  // since glibc 2.30\n#define VALUE gettid() > 0\n");
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_TRUE(failed_with(project.build({"--target", old_glibc}), "LNK0001"));
}

TEST(Target, CodeIsForTheBaselineProcessorUnlessFlagsAskForMore) {
  Project project;
  project.use_toolchain("zig");
  project.write("value.h", R"(#if defined __SSE4_2__ || defined __AVX__ || defined __ARM_FEATURE_ATOMICS
#error beyond the baseline
#endif
#define VALUE 1
)");
  EXPECT_EQ(
      project.build({"--target", x86_linux, "--target", musl, "--target", windows, "--target", arm_linux})
          .status,
      0);
  project.extend_manifest("flags = ['-mavx2']");
  EXPECT_TRUE(contains(project.build().err, "beyond the baseline"));
}

TEST(Target, MacProgramsLoadTheSystemLibraryAndArmOnesAreSigned) {
  Project project;
  project.use_toolchain("zig");
  must(project.build({"--target", x86_macos, "--target", arm_macos}));
  for (const std::string target : {x86_macos, arm_macos}) {
    SCOPED_TRACE(target);
    const std::string commands =
        objdump(project, {"--macho", "--private-headers"}, output_for(project, target, "app"));
    EXPECT_TRUE(contains(commands, "LC_MAIN"));
    EXPECT_TRUE(contains(commands, "/usr/lib/libSystem.B.dylib"));
    EXPECT_TRUE(target != arm_macos || contains(commands, "LC_CODE_SIGNATURE"));
  }
}

TEST(Target, FirstBuildOfAUserSaysThatItMakesTheRuntime) {
  Project first;
  Project second{"two-include-folders"};
  for (Project* project : {&first, &second}) {
    project->use_toolchain("zig");
    project->use_cache(first.path("../own-cache"));
  }
  EXPECT_TRUE(contains(first.build({"--target", arm_macos}).err, "Making the C runtime for aarch64-macos"));
  const Result later = second.build({"--target", arm_macos});
  EXPECT_EQ(later.status, 0);
  EXPECT_TRUE(lacks(later.err, "Making the C runtime"));
}

class Running : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Running, testing::Values(arm_linux, musl, windows, wasi), target_name);

TEST_P(Running, ProgramGetsItsArgumentsAndGivesItsStatus) {
  Project project;
  prepare_to_run(project, GetParam());
  project.write("main.c", R"(#include <stdio.h>
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) printf("<%s>", argv[i]);
  return 7;
}
)");
  const Result result = project.run({"--target", GetParam(), "--", "--version", "two words"});
  EXPECT_EQ(result.out, "<--version><two words>");
  EXPECT_EQ(result.status, 7);
}

TEST_P(Running, TestSeesItsDataAloneAndIsCachedUntilThatChanges) {
  Project project;
  prepare_to_run(project, GetParam());
  project.manifest("[test.unit]\nsources = ['unit.c']\ndata = ['verdict.txt']");
  project.write("../private.txt", "not for tests");
  project.write("verdict.txt", "0");
  project.write("unit.c", "#define PRIVATE \"" + project.path("../private.txt").string() + R"("
#include <stdio.h>
int main(void) {
  FILE* verdict = fopen("verdict.txt", "r");
  return !verdict || fopen(PRIVATE, "r") ? 9 : fgetc(verdict) - '0';
}
)");
  const Words options{"--target", GetParam()};
  EXPECT_EQ(project.test_report(options).only("test")["cached"], "false");
  EXPECT_FALSE(files_below(output_for(project, GetParam(), "tests")).empty());
  EXPECT_EQ(project.test_report(options).only("test")["cached"], "true");
  project.write("verdict.txt", "1");
  EXPECT_EQ(project.test_report(options, 1).tests(), Words{"unit failed"});
}

class Cxx : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Cxx, testing::Values(arm_linux, musl, windows), target_name);

TEST_P(Cxx, ProgramThrowsAndCatches) {
  Project project;
  prepare_to_run(project, GetParam());
  write_throwing_library(project);
  project.extend_manifest("[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(printed(project.run({"--target", GetParam()})), "42\n");
}

TEST(Runner, MissingOneIsNamedAndBuildingNeedsNone) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest("[test.unit]\nsources = ['main.c']");
  project.set_env("PATH", project.path("../nothing"));
  const std::map<std::string, std::string> runners{
      {arm_linux, "qemu-aarch64"}, {windows, "wine"}, {wasi, "node"}, {arm_macos, "--runner"}};
  for (const auto& [target, runner] : runners) {
    SCOPED_TRACE(target);
    EXPECT_EQ(project.build({"--target", target}).status, 0);
    const Result result = project.run({"--target", target});
    EXPECT_TRUE(refused(result, "ENV0006", 2));
    EXPECT_TRUE(contains(result.err, runner));
    EXPECT_TRUE(refused(project.test({"--target", target}), "ENV0006", 2));
  }
}

TEST(Runner, OptionPutsItsWordsBeforeAnyProgramOrTest) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = ['main.c']");
  project.write("main.c", "#include <stdlib.h>\nint main(void) { return getenv(\"WRAPPED\") ? 0 : 3; }\n");
  EXPECT_EQ(project.run({"--runner", "env WRAPPED=1"}).status, 0);
  EXPECT_EQ(project.run().status, 3);
  EXPECT_EQ(project.test_report({"--runner", "env WRAPPED=1"}).tests(), Words{"unit passed"});
  EXPECT_EQ(project.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST(Runner, OptionThatNamesNoProgramIsRefused) {
  Project project;
  const Result result = project.run({"--runner", "no-such-runner"});
  EXPECT_TRUE(refused(result, "ENV0006", 2));
  EXPECT_TRUE(contains(result.err, "no-such-runner"));
}

TEST(Runner, VariableServesOnlyTargetsThatDoNotRunHere) {
  Project project;
  project.use_toolchain("zig");
  project.set_env("TENON_RUNNER", "echo sent");
  const std::string line = printed(project.run({"--target", arm_macos, "--", "word"}));
  EXPECT_TRUE(line.starts_with("sent ") && line.ends_with("aarch64-macos/app word\n")) << line;
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_EQ(project.run({"--target", musl}).out, "1\n");
}

TEST(SameBytes, OtherFolderAndEmptyCacheGiveTheSameCrossPrograms) {
  Project here{"stamp"};
  Project there{"stamp", "far/far away"};
  here.use_toolchain("zig");
  there.use_toolchain("zig");
  there.use_cache(there.path("../own-cache"));
  for (const std::string target : {arm_linux, arm_macos}) {
    SCOPED_TRACE(target);
    must(here.build({"--target", target}));
    must(there.build({"--target", target}));
    EXPECT_TRUE(
        same_bytes(here.read(output_for(here, target, "app")), there.read(output_for(there, target, "app"))));
  }
}

// Gives `to` a cache of its own with all that `from` has now, which spares it the minutes of a runtime.
void fork_cache(const Project& from, Project& to) {
  const Path copy = to.path("../own-cache");
  fs::create_directories(copy);
  for (const auto& entry : fs::directory_iterator{from.cache()}) {
    if (!entry.path().filename().string().starts_with("wine")) {
      // Other tests' temporary files may vanish meanwhile, so the status tells nothing.
      run({"cp", "-a", "--reflink=auto", entry.path(), copy});
    }
  }
  to.use_cache(copy);
}

// Builds a program and a DLL from sources that hold `word`, and returns each file's content by its name.
std::map<std::string, std::string> build_for_windows(Project& project, const std::string& word) {
  project.write("src/word.c", "const char* word(void) { return \"" + word + "\"; }\n");
  std::map<std::string, std::string> files;
  for (const Words& options : {Words{"--target", windows}, Words{"--target", windows, "--lib", "--shared"}}) {
    EXPECT_EQ(project.build_report(options).ran("link").size(), 1);
    const Path folder = output_for(project, windows, "");
    for (const Path& file : files_below(folder)) {
      // Hidden names are Tenon's records of this folder's builds, which are no output.
      if (!file.lexically_relative(folder).string().starts_with('.'))
        files[file.filename()] = read_file(file);
    }
  }
  return files;
}

TEST(SameBytes, WindowsProgramAndDllAreEqualSecondsApartFromTwoCaches) {
  Project here{"stamp"};
  Project there{"stamp", "far/far away"};
  for (Project* project : {&here, &there}) {
    project->use_toolchain("zig");
    project->extend_manifest("[native]\nsources = ['src/word.c']");
  }
  build_for_windows(here, unique_word());  // makes the runtime, if no other test has
  fork_cache(here, there);

  const std::string word = unique_word();
  const auto first = build_for_windows(here, word);
  std::this_thread::sleep_for(std::chrono::seconds{2});  // a PE header has room for the time, in seconds
  auto second = build_for_windows(there, word);

  for (const char* name : {"app.exe", "app.dll", "libapp.dll.a"}) {
    EXPECT_TRUE(first.contains(name)) << name;
  }
  for (const auto& [name, content] : first) {
    EXPECT_TRUE(same_bytes(content, second[name])) << name;
  }
}

}  // namespace
}  // namespace tenon::test
