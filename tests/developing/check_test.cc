// `check`: clang-tidy as steps.

#include <gtest/gtest.h>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

constexpr std::string_view braces = "Checks: '-*,readability-braces-around-statements'\n";
constexpr std::string_view finding = "statement should be inside braces";

std::string without_braces(const std::string& function, const std::string& preamble = "") {
  return preamble + "int " + function + "(int x) {\n  if (x) return 1;\n  return 0;\n}\n";
}

Result check(Project& project, Words words = {}) {
  need_program("clang-tidy-19");
  return project.start("check", std::move(words)).wait();
}

TEST(Check, ShowsFindingsAgainFromTheCacheAndFailsOnErrors) {
  Project project;
  project.write(".clang-tidy", braces);
  project.write("loose.c", without_braces("loose"));
  const Result first = check(project);
  EXPECT_EQ(first.status, 0);
  EXPECT_TRUE(contains(first.err, "\nloose.c:2:9: warning: " + std::string(finding)));
  EXPECT_TRUE(lacks(first.err, "Compiling"));

  project.clean();
  const Result cached = check(project);
  EXPECT_TRUE(contains(cached.err, finding));
  EXPECT_TRUE(lacks(cached.err, "Checking"));

  project.write("loose.c", without_braces("loose", "\n"));
  const Result edited = check(project);
  EXPECT_TRUE(contains(edited.err, "loose.c:3:9"));
  EXPECT_TRUE(lacks(edited.err, "main.c"));
  EXPECT_TRUE(lacks(edited.err, "Compiling"));

  project.write(".clang-tidy", std::string(braces) + "WarningsAsErrors: '*'\n");
  EXPECT_TRUE(refused(check(project), "BLD0001"));
  project.write(".clang-tidy", "Checks: [\n");
  const Result malformed = check(project);
  EXPECT_TRUE(refused(malformed, "BLD0001"));
  EXPECT_TRUE(contains(malformed.err, "'.clang-tidy'"));
}

TEST(Check, SourceOfTwoTablesIsCheckedWithTheFlagsOfEach) {
  Project project;
  project.write(".clang-tidy", braces);
  project.manifest("[bin.app]\nsources = ['main.c']\n[test.t]\nsources = ['main.c']\ndefines = ['T']");
  project.write("main.c", "#ifdef T\n" + without_braces("loose") + "#endif\nint main(void) { return 0; }\n");
  EXPECT_TRUE(contains(check(project).err, finding));
}

TEST(Check, AMemberGetsTheNearestSettingsAndItsDependencyIsLeftAlone) {
  Project project;
  project.write("tenon.toml", "[workspace]\nmembers = [\"libs/*\"]\n");
  project.write(".clang-tidy", braces);
  project.write("libs/a/tenon.toml",
                "[package]\nname = \"a\"\n[dependencies]\nlow = { path = \"../../../low\" }\n"
                "[native]\nsources = [\"src/**/*.c\"]\n[test.t]\nsources = [\"t.c\"]\n");
  project.write("libs/a/src/old/old.c", without_braces("old"));
  project.write("libs/a/t.c", without_braces("t"));
  project.neighbour("low", "[native]\nsources = [\"low.c\"]\n");
  project.write("../low/low.c", without_braces("low"));
  const Result all = check(project);
  EXPECT_TRUE(contains(all.err, "\nlibs/a/src/old/old.c:2:9: warning"));
  EXPECT_TRUE(contains(all.err, "\nlibs/a/t.c:2:9: warning"));
  EXPECT_TRUE(lacks(all.err, "low.c"));

  project.write("libs/a/src/old/.clang-tidy", "Checks: '-*,misc-no-recursion'\n");
  const Result fewer = check(project);
  EXPECT_TRUE(lacks(fewer.err, "old.c:2"));
  EXPECT_TRUE(contains(fewer.err, "t.c:2"));
}

TEST(Check, ReadsTheBundledLibraryAndAPrecompiledHeaderUnlessTheToolIsTooOld) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[bin.app]\nsources = [\"a.cc\"]\npch = \"all.h\"\n");
  project.write("all.h", "#include <cstddef>\n");
  project.write("a.cc", without_braces("a", "std::size_t size = _LIBCPP_VERSION;\n"));
  project.write(".clang-tidy", braces);
  const Result result = check(project);
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, finding));

  project.write("../old-tidy", "#!/bin/sh\necho 'Debian LLVM version 14.0.6'\n");
  std::filesystem::permissions(project.path("../old-tidy"), std::filesystem::perms::owner_all);
  project.set_env("CLANG_TIDY", project.path("../old-tidy"));
  EXPECT_TRUE(contains(check(project).err, "too old"));
  project.set_env("CLANG_TIDY", "no-such-tidy");
  EXPECT_TRUE(refused(check(project), "ENV0002", 2));
}

class CheckForeign : public testing::TestWithParam<std::string> {};

TEST_P(CheckForeign, SeesGeneratedAndPrecompiledHeadersAndLeavesGeneratedSourcesAlone) {
  need_program(GetParam());
  Project project;
  project.remove("tenon.toml");
  if (GetParam() == "cmake") {
    project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(app C)
add_custom_command(OUTPUT made.h COMMAND cp ${CMAKE_SOURCE_DIR}/made.in made.h)
configure_file(src/loose.c copy.c COPYONLY)
add_library(app src/loose.c copy.c made.h)
target_include_directories(app PRIVATE ${CMAKE_BINARY_DIR})
target_precompile_headers(app PRIVATE pch/all.h)
)");
  } else {
    project.write("meson.build", R"(project('app', 'c')
made = custom_target(input: 'made.in', output: 'made.h', command: ['cp', '@INPUT@', '@OUTPUT@'])
static_library('app', 'src/loose.c', configure_file(input: 'src/loose.c', output: 'copy.c', copy: true), made,
               c_pch: 'pch/all.h')
)");
  }
  project.write("pch/all.h", "#include <stddef.h>\n");
  project.write("made.in", "#define MADE 1\n");
  project.write("src/own.h", without_braces("own"));
  project.write("src/loose.c", without_braces("loose", "#include \"made.h\"\n#include \"own.h\"\n"));
  project.write(".clang-tidy", std::string(braces) + "HeaderFilterRegex: '.*'\n");
  const Result result = check(project);
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "\nsrc/loose.c:4:9: warning"));
  EXPECT_TRUE(contains(result.err, "\nsrc/own.h:2:9: warning"));
  EXPECT_TRUE(lacks(result.err, "copy.c"));
}

INSTANTIATE_TEST_SUITE_P(Systems, CheckForeign, testing::Values("cmake", "meson"), parameter_name);

}  // namespace
}  // namespace tenon::test
