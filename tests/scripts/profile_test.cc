// A profile reaches the code that a script has built with `ctx.c_env()`.

#include <tuple>

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

constexpr const char* load_rules =
    "load('@tenon//cmake.star', 'cmake_library')\nload('@tenon//configure.star', 'configure_library')\n"
    "load('@tenon//checks.star', 'check_function', 'check_header', 'config_header')";

// The parameters are the toolchain and the library's build system.
class ForeignProfile : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  // Both builds make and run a program that leaks, and the makefile ignores CFLAGS.
  void write_library(std::string_view source) {
    need_program("cmake");
    need_program("make");
    const auto& [toolchain, system] = GetParam();
    project_.use_toolchain(toolchain);
    project_.write("foo/foo.c", source);
    project_.write("foo/trial.c",
                   "#include <stdlib.h>\nint main(void) { for (int i = 0; i < 9; ++i) { void* volatile lost "
                   "= malloc(9); } }\n");
    project_.write("foo/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(foo)
add_executable(trial trial.c)
add_custom_target(try ALL trial)
add_library(foo foo.c)
install(TARGETS foo)
)");
    write_executable(project_, "foo/configure", R"(#!/bin/sh -e
"$CC" $CFLAGS "${0%/*}/trial.c" -o trial
./trial
printf 'source = %s\n' "${0%/*}" | cat - "${0%/*}/Makefile.in" >Makefile
)");
    project_.write("foo/Makefile.in",
                   "libfoo.a:\n\t'$(CC)' -c '$(source)/foo.c' -o foo.o\n\t'$(AR)' rcs $@ foo.o\n"
                   "install:\n\tinstall -D libfoo.a '$(DESTDIR)/nonexistent/lib/libfoo.a'\n");
    script(project_, "    " + system + "_library(ctx, 'foo', 'foo', include = [])", load_rules);
    project_.manifest("[test.unit]\nsources = ['unit.c']");
    project_.write("unit.c", "int foo(int);\nint main(void) { return foo(1) != 42; }\n");
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, ForeignProfile,
                         testing::Combine(testing::Values("host", "zig"),
                                          testing::Values("cmake", "configure")),
                         [](const auto& info) {
                           return std::get<0>(info.param) + "_" + std::get<1>(info.param);
                         });

TEST_P(ForeignProfile, AsanReportsAUseAfterFreeInTheLibrary) {
  write_library(R"(#include <stdlib.h>
int foo(int n) {
  int* volatile place = malloc(4);
  free(place);
  return *place;
}
)");
  const Result result = project_.test({"--profile", "asan"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.text(), "heap-use-after-free"));
  EXPECT_TRUE(contains(result.text(), "foo.c:5"));
}

TEST_P(ForeignProfile, TsanSeesTheAtomicsOfTheLibrary) {
  write_library(R"(static int ready;
void give(void) { __atomic_store_n(&ready, 1, __ATOMIC_RELEASE); }
void take(void) { while (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) {} }
)");
  project_.write("unit.c", R"(#include <pthread.h>
void give(void), take(void);
int shared;
void* start(void* unused) { shared = 1; give(); return 0; }
int main(void) {
  pthread_t thread;
  pthread_create(&thread, 0, start, 0);
  take();
  ++shared;
  return pthread_join(thread, 0);
}
)");
  EXPECT_EQ(project_.test_report({"--profile", "tsan"}).tests(), Words{"unit passed"});
}

TEST_P(ForeignProfile, CoverageCountsTheLinesOfTheLibrary) {
  write_library("int foo(int n) {\n  if (n < 0) {\n    return -1;\n  }\n  return 42;\n}\n");
  must(project_.test({"--profile", "coverage"}));
  const std::string lcov = read_file(project_.output("lcov.info", "coverage"));
  ASSERT_TRUE(contains(lcov, "SF:foo/foo.c\n"));
  EXPECT_TRUE(contains(lcov, "\nDA:3,0"));
  EXPECT_TRUE(contains(lcov, "\nDA:5,1"));
  EXPECT_TRUE(lacks(lcov, "trial.c"));
}

TEST_P(ForeignProfile, LtoInlinesTheLibraryWithZig) {
  write_library("int foo(int n) { return 41 + n; }\n");
  project_.extend_manifest("[profile.release]\nlto = true");
  must(project_.test({"--release"}));
  const std::string symbols = printed(project_.execute({"nm", project_.output("tests/unit", "release")}));
  EXPECT_EQ(line_with(symbols, "T foo").empty() && line_with(symbols, "t foo").empty(),
            std::get<0>(GetParam()) == "zig");
}

TEST_P(ForeignProfile, PathsInItsFlagsStartAtTheRoot) {
  write_library("#include <tens.h>\nint foo(int n) { return TENS + ONES; }\n");
  project_.write("foo/Makefile.in",
                 "CC := '$(CC)' $(CFLAGS)\nlibfoo.a:\n\t$(CC) -c '$(source)/foo.c'\n\t'$(AR)' rcs $@ foo.o\n"
                 "install:\n\tinstall -D libfoo.a '$(DESTDIR)/nonexistent/lib/libfoo.a'\n");
  project_.write("config/tens.h", "#define TENS 40\n");
  project_.write("ones.h", "#define ONES 2\n");
  project_.extend_manifest("[profile.debug]\nflags = ['-Iconfig', '-include', 'ones.h']");
  project_.use_sandbox(std::get<1>(GetParam()) == "cmake" ? "landlock" : "namespaces");
  EXPECT_EQ(project_.test_report().tests(), Words{"unit passed"});
}

TEST(DependencysOwnBuild, SeesTheFilesAndTreesThatTheProfileNames) {
  Project project;
  project.write("config/tens.h", "#define TENS 40\n");
  project.write("../sdk/ones.h", "#define ONES 2\n");
  project.neighbour("lib", "");
  project.write("../lib/lib.c",
                "#include <ones.h>\n#include <tens.h>\nint answer(void) { return TENS + ONES; }\n");
  project.write("../lib/build.star", R"(def build(ctx):
    ctx.run([ctx.host_tool("sh"), "-c", 'lib=$PWD/$0; cd "$TMPDIR" && "$CC" $CFLAGS -E "$lib"', "lib.c"],
            env = ctx.c_env(), stdout = "whole.c")
    ctx.native(sources = ["@gen/whole.c"])
)");
  project.write("main.c", program_printing("answer()", "int answer(void);"));
  const std::string tables =
      "[bin.app]\nsources = ['main.c']\n[dependencies]\nlib = { path = '../lib' }\n"
      "[trust]\nbuild-scripts = ['lib']\n[native.vendor]\nsdk = { path = '../sdk' }\n[profile.debug]\n";
  project.manifest(tables + "flags = ['-Iconfig', '-isystem', '@sdk']");
  EXPECT_EQ(project.run().out, "42\n");
  project.manifest(tables + "flags = ['-I@gen']");
  EXPECT_TRUE(contains(line_with(project.build().err, "PKG0002"), "@gen"));
}

TEST(CheckProfile, ChecksSeeTheSanitizer) {
  for (const char* toolchain : {"host", "zig"}) {
    Project project;
    project.use_toolchain(toolchain);
    print_generated(project, "HAVE___ASAN_INIT + HAVE_SANITIZER_ASAN_INTERFACE_H", "config.h");
    script(project, R"(
    config_header(ctx, "config.h", [check_function(ctx, "__asan_init", define = "HAVE___ASAN_INIT"),
                                    check_header(ctx, "sanitizer/asan_interface.h")]))",
           load_rules);
    EXPECT_EQ(printed(project.run({"--profile", "asan"})), "2\n") << toolchain;
  }
}

}  // namespace
}  // namespace tenon::test
