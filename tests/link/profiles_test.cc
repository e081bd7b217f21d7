// The profiles that find faults and measure coverage, and the profile keys that act on the link.

#include <gtest/gtest.h>

#include <string>

#include "link/tools.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Line 3 runs if `sign` is given a negative number, and line 5 if it is given any other.
void write_library_with_a_branch(const Project& project) {
  project.manifest("[native]\nsources = ['src/sign.c']\n[test.positive]\nsources = ['positive.c']");
  project.write("src/sign.c", "int sign(int n) {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n}\n");
  project.write("positive.c", "int sign(int);\nint main(void) { return sign(5) != 1; }\n");
}

// What an lcov file says about one source.
std::string record_of(const std::string& lcov, const std::string& source) {
  const std::size_t start = lcov.find(source + "\n");
  return start == std::string::npos ? "" : lcov.substr(start, lcov.find("end_of_record", start) - start);
}

class Profile : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_toolchain(GetParam()); }

  // Runs `source` as a test, in unit.c.
  Result test_under(const std::string& profile, const std::string& source) {
    project_.manifest("[test.unit]\nsources = ['unit.c']\nlibs = ['pthread']");
    project_.write("unit.c", source);
    return project_.test({"--profile", profile});
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, Profile, testing::Values("host", "zig"), parameter_name);

constexpr const char* heap_overflow = R"(#include <stdlib.h>
int main(int argc, char** argv) {
  volatile char* volatile bytes = malloc(4);
  bytes[3 + argc] = 1;
  free((void*)bytes);
}
)";

TEST_P(Profile, AsanReportsAHeapOverflowInATestWithItsFileAndLine) {
  const Result result = test_under("asan", heap_overflow);
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.text(), "heap-buffer-overflow"));
  EXPECT_TRUE(contains(result.text(), "unit.c:4"));
}

TEST_P(Profile, AsanReportsAHeapOverflowInAProgramWithItsFileAndLine) {
  project_.write("main.c", heap_overflow);
  const Result result = project_.run({"--profile", "asan"});
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(contains(result.err, "main.c:4"));
}

TEST_P(Profile, AsanFailsATestForUndefinedBehaviour) {
  const Result result = test_under("asan", R"(int main(int argc, char** argv) {
  volatile int most = 2147483647;
  most = most + argc;
}
)");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(line_with(result.text(), "signed integer overflow"), "unit.c:3"));
}

TEST_P(Profile, AsanFailsATestForALeak) {
  const Result result = test_under("asan", R"(#include <stdlib.h>
void* volatile last;
int main(void) {
  for (int i = 0; i < 9; ++i) last = malloc(100);
}
)");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.text(), "detected memory leaks"));
}

// TSan keeps four accesses for each 8 bytes, and drops one at random for a fifth. So the flag that orders the
// two writes lies apart from them, and the first thread lives until the second write.
TEST_P(Profile, TsanReportsARaceWithItsFileAndLine) {
  const Result result = test_under("tsan", R"(#include <pthread.h>
_Alignas(64) volatile long shared, written, finished;
void* bump(void* unused) {
  shared = 1;
  __atomic_store_n(&written, 1, __ATOMIC_RELAXED);
  while (!__atomic_load_n(&finished, __ATOMIC_RELAXED)) {}
  return 0;
}
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, bump, 0);
  while (!__atomic_load_n(&written, __ATOMIC_RELAXED)) {}
  shared = 2;
  __atomic_store_n(&finished, 1, __ATOMIC_RELAXED);
  return pthread_join(thread, 0);
}
)");
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.text(), "data race"));
  EXPECT_TRUE(contains(result.text(), "unit.c:4"));
}

TEST_P(Profile, SoundCxxPassesUnderEachOfThem) {
  write_throwing_library(project_);
  project_.extend_manifest("[test.unit]\nsources = ['main.c']");
  for (const char* profile : {"asan", "tsan", "coverage"}) {
    EXPECT_EQ(project_.test_report({"--profile", profile}).tests(), Words{"unit passed"}) << profile;
  }
}

TEST_P(Profile, AsanReachesIntoAPlugin) {
  project_.manifest("[bin.app]\nsources = ['main.c']\nlibs = ['dl']\n[plugin.extra]\nsources = ['extra.c']");
  project_.write("extra.c", "void spoil(char* bytes) {\n  bytes[4] = 1;\n}\n");
  project_.write("main.c", R"(#include <dlfcn.h>
#include <stdlib.h>
int main(void) { ((void (*)(char*))dlsym(dlopen("extra.so", RTLD_NOW), "spoil"))(malloc(4)); }
)");
  EXPECT_TRUE(contains(project_.run({"--profile", "asan"}).err, "extra.c:2"));
}

TEST_P(Profile, CoverageWritesLcovAndASummaryAlsoFromCachedTests) {
  write_library_with_a_branch(project_);
  const Record coverage = project_.test_report({"--profile", "coverage"}).only("coverage");
  const Path file = project_.output("lcov.info", "coverage");
  EXPECT_EQ(coverage["path"], file);
  EXPECT_LT(0, std::stoi(coverage["covered"]));
  EXPECT_LT(std::stoi(coverage["covered"]), std::stoi(coverage["lines"]));
  const std::string lcov = read_file(file);
  EXPECT_TRUE(contains(record_of(lcov, "src/sign.c"), "\nDA:3,0"));
  EXPECT_TRUE(contains(record_of(lcov, "src/sign.c"), "\nDA:5,1"));
  EXPECT_TRUE(project_.has(line_with(lcov, "src/sign.c").substr(std::string{"SF:"}.size())));

  project_.clean();
  EXPECT_TRUE(contains(project_.test({"--profile", "coverage"}).err,
                       "Covered " + coverage["covered"] + " of " + coverage["lines"] + " lines ("));
  EXPECT_EQ(read_file(file), lcov);
}

TEST_P(Profile, CoverageAddsUpTheTestsThatWereAskedFor) {
  write_library_with_a_branch(project_);
  project_.extend_manifest("[test.negative]\nsources = ['negative.c']");
  project_.write("negative.c", "int sign(int);\nint main(void) { return sign(-5) != -1; }\n");
  const Record both = project_.test_report({"--profile", "coverage"}).only("coverage");
  EXPECT_EQ(both["covered"], both["lines"]);
  const Path file = project_.output("lcov.info", "coverage");
  EXPECT_TRUE(contains(record_of(read_file(file), "src/sign.c"), "\nDA:2,2"));

  must(project_.test({"negative", "--profile", "coverage"}));
  EXPECT_TRUE(contains(record_of(read_file(file), "src/sign.c"), "\nDA:5,0"));
}

TEST_P(Profile, CoverageNamesAFileOnceThoughTwoWaysLeadToIt) {
  project_.manifest("[dependencies]\nlib = { path = 'lib' }\n[test.unit]\nsources = ['unit.c']");
  project_.write(
      "lib/tenon.toml",
      "[package]\nname = 'lib'\n[native.vendor]\nup = { path = '..' }\n[native]\nsources = ['@up/one.c']\n");
  project_.write("same.h", "static inline int same(int n) { return n; }\n");
  project_.write("one.c", "#include \"same.h\"\nint one(void) { return same(0); }\n");
  project_.write("unit.c",
                 "#include \"same.h\"\nint one(void);\nint main(void) { return one() + same(0); }\n");
  must(project_.test({"--profile", "coverage"}));
  const std::string lcov = read_file(project_.output("lcov.info", "coverage"));
  EXPECT_TRUE(contains(record_of(lcov, "SF:same.h"), "\nDA:1,2"));
  EXPECT_TRUE(lacks(lcov, "/same.h"));
}

TEST_P(Profile, DebugAndCoverageBuildsAreEqualInTwoFoldersAndNameNeither) {
  Project first{"stamp", "first-folder"};
  Project second{"stamp", "second-folder"};
  first.use_sandbox("namespaces");
  second.use_sandbox("landlock");
  for (Project* project : {&first, &second}) {
    project->use_toolchain(GetParam());
    if (GetParam() == "zig") {
      // A define that nothing uses keeps each from taking the other's objects out of the shared cache.
      project->extend_manifest("defines = ['" + unique_word() + "']");
    }
  }
  for (const std::string profile : {"debug", "coverage"}) {
    SCOPED_TRACE(profile);
    for (Project* project : {&first, &second}) {
      EXPECT_TRUE(
          contains(testing::PrintToString(project->build_report({"--profile", profile}).ran("compile")),
                   "src/main.c"));
    }
    const std::string program = read_file(first.output("app", profile));
    EXPECT_TRUE(same_bytes(program, read_file(second.output("app", profile))));
    EXPECT_TRUE(lacks(program, "first-folder"));
  }
}

void write_call_across_packages(const Project& project) {
  project.neighbour("dep", "[native]\nsources = ['dep.c']");
  project.write("../dep/dep.c", "int far_answer(void) { return 42; }\n");
  project.extend_manifest("[dependencies]\ndep = { path = '../dep' }");
  project.write("main.c", program_printing("far_answer()", "int far_answer(void);"));
}

TEST_P(Profile, LtoInlinesAcrossPackages) {
  write_call_across_packages(project_);
  const Words list_symbols{"nm", project_.output("app", "release")};
  must(project_.build({"--release"}));
  EXPECT_TRUE(contains(printed(project_.execute(list_symbols)), "far_answer"));
  project_.extend_manifest("[profile.release]\nlto = true");
  EXPECT_EQ(project_.run({"--release"}).out, "42\n");
  EXPECT_TRUE(lacks(printed(project_.execute(list_symbols)), "far_answer"));
}

TEST_P(Profile, ArchiveOfAnLtoProfileStillLinksWithPlainCc) {
  write_library_with_a_branch(project_);
  project_.extend_manifest("[profile.release]\nlto = true");
  must(project_.build({"--release", "--lib"}));
  must(link_with_cc(project_, "../user", {"-fno-lto", "positive.c", project_.output("libapp.a", "release")}));
  EXPECT_EQ(project_.execute({project_.path("../user")}).status, 0);
}

TEST_P(Profile, StripLeavesNoSymbolsOrDebugInformation) {
  const Words list_sections{"readelf", "--sections", project_.output()};
  must(project_.build());
  EXPECT_TRUE(contains(printed(project_.execute(list_sections)), ".symtab"));
  project_.extend_manifest("[profile.debug]\nstrip = true");
  EXPECT_EQ(project_.run().out, "1\n");
  const std::string sections = printed(project_.execute(list_sections));
  EXPECT_TRUE(lacks(sections, ".symtab"));
  EXPECT_TRUE(lacks(sections, ".debug_"));
}

TEST(CrossProfile, LtoAndStripServeEveryLinker) {
  Project project;
  write_call_across_packages(project);
  project.extend_manifest("[profile.small]\ninherits = 'release'\nlto = true\nstrip = true");
  for (const char* target : {arm_linux, windows, wasi}) {
    prepare_to_run(project, target);
    EXPECT_EQ(printed(project.run({"--profile", "small", "--target", target})), "42\n") << target;
  }
  must(project.build({"--profile", "small", "--target", arm_macos}));
  for (const char* program :
       {"aarch64-linux-gnu/app", "x86_64-windows-gnu/app.exe", "wasm32-wasi/app.wasm"}) {
    EXPECT_TRUE(lacks(project.read(Path{"out/small"} / program), "far_answer")) << program;
  }
}

TEST(CrossProfile, SanitizersAndCoverageAreForThisMachineAlone) {
  Project project;
  project.use_toolchain("zig");
  for (const char* profile : {"asan", "tsan", "coverage"}) {
    const Result result = project.build({"--profile", profile, "--target", windows});
    EXPECT_TRUE(refused(result, "BLD0004")) << profile;
    EXPECT_TRUE(contains(result.err, x86_linux));
  }
}

TEST(ProfileKeys, LtoAndStripAreBooleans) {
  Project project;
  for (const std::string key : {"lto", "strip"}) {
    project.manifest("[bin.app]\nsources = ['main.c']\n[profile.release]\n" + key + " = 'yes'");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "PKG0002"));
    EXPECT_TRUE(contains(result.err, project.place_of("'yes'")));
  }
}

}  // namespace
}  // namespace tenon::test
