// The rules that come with Tenon, on small libraries.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

constexpr const char* load_embed = "load('@tenon//embed.star', 'embed_file')";
constexpr const char* load_checks =
    "load('@tenon//checks.star', 'check_function', 'check_header', 'check_type_size', 'config_header')";
constexpr const char* load_foreign =
    "load('@tenon//cmake.star', 'cmake_library')\nload('@tenon//configure.star', 'configure_library')";

// Text that a shell, were it to read it as code, would change or stumble over.
constexpr const char* awkward = "it's `a` (b) * & c";

// A library in `tiny/` that both CMake and its own configure script can build. Its header defines NOTE as
// what the build was told, and `tiny()` gives 42.
void write_tiny_library(const Project& project) {
  need_program("cmake");
  need_program("make");
  project.write("tiny/tiny.c", "const char* tiny_file = __FILE__;\nint tiny(void) { return 42; }\n");
  project.write("tiny/tiny.h.in", "int tiny(void);\n#define NOTE \"@NOTE@\"\n");
  project.write("tiny/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(tiny C)
include(GNUInstallDirs)
include(more.cmake OPTIONAL)
configure_file(tiny.h.in tiny.h)
file(WRITE "${CMAKE_BINARY_DIR}/made.c" "const char* made_file = __FILE__;")
add_library(tiny tiny.c "${CMAKE_BINARY_DIR}/made.c")
install(TARGETS tiny)
install(FILES "${CMAKE_BINARY_DIR}/tiny.h" TYPE INCLUDE)
)");
  write_executable(project, "tiny/configure", R"sh(#!/bin/sh -e
for word; do
  case $word in
    --prefix=*) prefix=${word#*=} ;;
    --note=*) note=${word#*=} ;;
  esac
done
printf 'int tiny(void);\n#define NOTE "%s"\n' "$note" >tiny.h
printf 'source = %s\nprefix = %s\n' "${0%/*}" "$prefix" | cat - "${0%/*}/Makefile.in" >Makefile
)sh");
  project.write("tiny/Makefile.in",
                "libtiny.a:\n"
                "\t'$(CC)' $(CFLAGS) -c '$(source)/tiny.c' -o tiny.o\n"
                "\t'$(AR)' rcs $@ tiny.o\n"
                "install:\n"
                "\tinstall -D libtiny.a '$(DESTDIR)$(prefix)/lib/libtiny.a'\n"
                "\tinstall -D tiny.h '$(DESTDIR)$(prefix)/include/tiny.h'\n");
  project.write(
      "main.c",
      "#include <stdio.h>\n#include <tiny.h>\nint main(void) { printf(\"%d %s\\n\", tiny(), NOTE); }\n");
}

std::string listed_by_gdb(Project& project) {
  return project.execute({need_program("gdb"), "-q", "-batch", "-ex", "list tiny", project.output("app")})
      .text();
}

class Foreign : public testing::TestWithParam<std::string> {
 protected:
  static void prepare(Project& project, const std::string& more = {}) {
    write_tiny_library(project);
    project.set_env("NOTE", awkward);
    const std::string call = GetParam() == "cmake"
                                 ? "cmake_library(ctx, 'tiny', 'tiny', options = {'NOTE': note}"
                                 : "configure_library(ctx, 'tiny', 'tiny', args = ['--note=' + note]";
    script(project, "    note = ctx.env('NOTE')\n    " + call + more + ")", load_foreign);
  }
};

INSTANTIATE_TEST_SUITE_P(Each, Foreign, testing::Values("cmake", "configure"), parameter_name);

TEST_P(Foreign, GetsItsOptionsAsTextAndRunsAgainOnlyForItsOwnFiles) {
  Project project;
  prepare(project);
  EXPECT_EQ(project.run().out, "42 " + std::string{awkward} + "\n");
  project.write("main.c", program_printing("tiny()", "#include <tiny.h>"));
  EXPECT_EQ(project.build_report().ran(), (Words{"app", "main.c"}));
  project.write("tiny/tiny.c", "int tiny(void) { return 43; }\n");
  EXPECT_EQ(project.run().out, "43\n");
}

TEST_P(Foreign, InstallsTheSameBytesInAnyFolderUnderEitherSandbox) {
  Project here;
  Project there{"value", "far/far away"};
  here.use_sandbox("namespaces");
  there.use_sandbox("landlock");
  for (Project* project : {&here, &there}) {
    prepare(*project);
    ASSERT_EQ(project->build().status, 0);
  }
  for (const char* file : {"gen/app/tiny/lib/libtiny.a", "gen/app/tiny/include/tiny.h"}) {
    EXPECT_TRUE(same_bytes(read_file(here.output(file)), read_file(there.output(file)))) << file;
  }
}

TEST_P(Foreign, BuildsForOtherSystems) {
  for (const char* target : {windows, arm_macos, wasi}) {
    SCOPED_TRACE(target);
    Project project;
    project.use_toolchain("zig");
    prepare(project);
    EXPECT_EQ(project.build({"--target", target}).status, 0);
  }
}

TEST_P(Foreign, MayWriteInACopyOfItsSourcesWhichGdbFinds) {
  for (const char* sandbox : {"namespaces", "landlock"}) {
    Project project;
    project.use_sandbox(sandbox);
    prepare(project);
    project.write("tiny/old.h", "kept");
    project.write("tiny/more.cmake", "file(RENAME ${CMAKE_SOURCE_DIR}/old.h ${CMAKE_SOURCE_DIR}/new.h)");
    write_executable(project, "tiny/configure", project.read("tiny/configure") + "echo >\"${0%/*}/old.h\"\n");
    EXPECT_TRUE(project.run().out.starts_with("42 ")) << sandbox;
    EXPECT_EQ(project.read("tiny/old.h"), "kept");
    EXPECT_TRUE(contains(listed_by_gdb(project), "return 42"));
  }
}

TEST_P(Foreign, HasSourcesThatGdbFindsFromTheRoot) {
  for (const char* toolchain : {"host", "zig"}) {
    Project project;
    project.use_toolchain(toolchain);
    prepare(project);
    ASSERT_EQ(project.build().status, 0);
    EXPECT_TRUE(contains(listed_by_gdb(project), "return 42")) << toolchain;
  }
}

TEST_P(Foreign, DoesNotRunAgainForATreeThatOnlyTheManifestNames) {
  Project project;
  prepare(project);
  ASSERT_EQ(project.build().status, 0);
  project.write("../headers/other.h", "");
  project.extend_manifest("[native]\ninclude = ['@other']\n[native.vendor]\nother = { path = '../headers' }");
  const Report report = project.build_report();
  EXPECT_EQ(report.ran("run"), Words{});
  EXPECT_EQ(report.ran("configure"), Words{});
}

TEST_P(Foreign, WrongArchiveNameIsAnsweredWithWhatWasInstalled) {
  Project project;
  prepare(project, ", archives = ['lib/libhuge.a']");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "did not install 'lib/libhuge.a'"));
  EXPECT_TRUE(contains(result.err, "lib/libtiny.a"));
}

TEST_P(Foreign, FindsThePackagesDependencies) {
  for (const char* sandbox : {"namespaces", "landlock"}) {
    Project project;
    project.use_sandbox(sandbox);
    prepare(project);
    project.neighbour("low", "[native]\nsources = ['low.c']\ninclude = ['.']");
    project.write("../low/low.h", "int low(void);\n");
    project.write("../low/low.c", "int low(void) { return 7; }\n");
    project.extend_manifest("[dependencies]\nlow = { path = '../low' }");
    project.write("tiny/tiny.c", "#include <low.h>\nint tiny(void) { return low(); }\n");
    project.write("tiny/more.cmake", "find_package(low REQUIRED)\nlink_libraries(low::low)");
    write_executable(
        project, "tiny/configure",
        project.read("tiny/configure") +
            "pkg-config --exists low\n"
            "echo 'int low(void); int main(void) { return low(); }' | \"$CC\" -x c - $LDFLAGS -llow\n");
    EXPECT_TRUE(project.run().out.starts_with("7 ")) << sandbox;
  }
}

TEST(ConfigureLibrary, KeepsWithinTheNumberOfJobs) {
  Project project;
  write_tiny_library(project);
  project.write("tiny/Makefile.in", "first: libtiny.a\n\techo '$(MAKEFLAGS)' >flags\n" +
                                        project.read("tiny/Makefile.in") +
                                        "\tcp flags '$(DESTDIR)$(prefix)'\n");
  script(project, "    configure_library(ctx, 'tiny', 'tiny')", load_foreign);
  must(project.build({"-j1"}));
  EXPECT_TRUE(contains(read_file(project.output("gen/app/tiny/flags")), "-j1"));
}

TEST(CMake, AnEditCompilesOnlyItsUnit) {
  Project project;
  write_tiny_library(project);
  script(project, "    cmake_library(ctx, 'tiny', 'tiny')", load_foreign);
  must(project.build());
  project.write("tiny/tiny.c", "int tiny(void) { return 43; }\n");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"tiny/tiny.c"});
  EXPECT_TRUE(contains(project.tenon({"audit", "app"}).out, "tiny/tiny.c"));
}

TEST(CMake, FindsThisMachinesLibrariesOnlyWithItsCompiler) {
  Project project;
  prepare_to_run(project, arm_linux);
  write_tiny_library(project);
  project.write("tiny/more.cmake", R"(
find_library(LIBRARY z PATHS /usr/lib/x86_64-linux-gnu)
find_path(HEADER stdio.h PATHS /usr/include)
find_path(OWN tiny.c PATHS "${CMAKE_SOURCE_DIR}")
foreach(name LIBRARY HEADER OWN)
  if(${name})
    string(APPEND NOTE "${name} ")
  endif()
endforeach()
)");
  script(project, "    cmake_library(ctx, 'tiny', 'tiny')", load_foreign);
  EXPECT_EQ(printed(project.run({"--target", arm_linux})), "42 OWN \n");
  project.use_toolchain("host");
  EXPECT_EQ(project.run().out, "42 LIBRARY HEADER OWN \n");
}

TEST(CMake, SearchesUsrWithTheBundledCompilerOnlyWhenAsked) {
  Project project;
  project.use_toolchain("zig");
  write_tiny_library(project);
  project.write("tiny/more.cmake", "find_path(NOTE stdio.h)");
  script(project, "    cmake_library(ctx, 'tiny', 'tiny')", load_foreign);
  EXPECT_EQ(project.run().out, "42 NOTE-NOTFOUND\n");
  script(project, "    cmake_library(ctx, 'tiny', 'tiny', system = ['*'])", load_foreign);
  EXPECT_EQ(project.run().out, "42 /usr/include\n");
}

TEST(CMake, CxxLibraryBringsItsRuntimeToACProgram) {
  for (const char* toolchain : {"host", "zig"}) {
    SCOPED_TRACE(toolchain);
    Project project;
    project.use_toolchain(toolchain);
    write_tiny_library(project);
    project.write("tiny/tiny.c",
                  "extern \"C\" int tiny() { try { throw 42; } catch (int n) { return n; } }\n");
    project.write("tiny/more.cmake",
                  "enable_language(CXX)\nset_source_files_properties(tiny.c PROPERTIES LANGUAGE CXX)\n");
    script(project, "    cmake_library(ctx, 'tiny', 'tiny', cxx = True)", load_foreign);
    EXPECT_EQ(project.run().out, "42 \n");
  }
}

TEST(Embed, KeepsEveryByteAndFollowsTheFile) {
  Project project;
  std::string bytes = "?\?/ \\ \" \r\n\0011";
  for (int count = 0; count < 70'000; ++count) {
    bytes += static_cast<char>(count % 257);
  }
  project.write("assets/all bytes", bytes);
  project.write("assets/empty", "");
  project.write("main.c", R"(#include <all.h>
#include <nothing.h>
#include <stdio.h>
int main(void) {
  fwrite(all, 1, all_size, stdout);
  return nothing_size + nothing[0] + all[all_size];
}
)");
  script(project,
         "    embed_file(ctx, 'all', 'assets/all bytes')\n    embed_file(ctx, 'nothing', 'assets/empty')",
         load_embed);
  const Result result = project.run();
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(same_bytes(result.out, bytes));
  project.write("assets/all bytes", "other");
  EXPECT_EQ(project.run().out, "other");
}

TEST(Embed, WorksInACrossBuild) {
  Project project;
  prepare_to_run(project, arm_linux);
  project.write("text.txt", "12345");
  project.write("main.c", program_printing("text_size * 100 + text[0]", "#include <text.h>"));
  script(project, "    embed_file(ctx, 'text', 'text.txt')", load_embed);
  EXPECT_EQ(printed(project.run({"--target", arm_linux})), "549\n");
}

TEST(Embed, NameThatIsNoIdentifierIsRefused) {
  Project project;
  script(project, "    embed_file(ctx, 'value.h', 'value.h')", load_embed);
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, "\"value.h\" is not a C identifier"));
}

// The header that `config_header` wrote for `target`.
std::string config_for(Project& project, const std::string& target) {
  must(project.build({"--target", target}));
  return read_file(output_for(project, target, "gen/app/config.h"));
}

TEST(Checks, AnswerForTheTarget) {
  Project project;
  project.use_toolchain("zig");
  print_generated(project, "SIZEOF_LONG", "config.h");
  script(project, R"(
    config_header(ctx, "config.h", [
        check_header(ctx, "sys/epoll.h"),
        check_header(ctx, "windows.h"),
        check_function(ctx, "fork"),
        check_function(ctx, "htons", libs = ["ws2_32"], define = "HAVE_WINSOCK"),
        check_type_size(ctx, "long"),
        check_type_size(ctx, "struct absent"),
    ]))",
         load_checks);
  EXPECT_EQ(config_for(project, arm_linux), R"(#pragma once

#define HAVE_SYS_EPOLL_H 1
/* #undef HAVE_WINDOWS_H */
#define HAVE_FORK 1
/* #undef HAVE_WINSOCK */
#define SIZEOF_LONG 8
/* #undef SIZEOF_STRUCT_ABSENT */
)");
  EXPECT_EQ(config_for(project, windows), R"(#pragma once

/* #undef HAVE_SYS_EPOLL_H */
#define HAVE_WINDOWS_H 1
/* #undef HAVE_FORK */
#define HAVE_WINSOCK 1
#define SIZEOF_LONG 4
/* #undef SIZEOF_STRUCT_ABSENT */
)");
}

TEST(Checks, TakeHeadersLibrariesAndFlags) {
  Project project;
  print_generated(project, "SIZEOF_VOID_P", "config.h");
  project.extend_manifest("[profile.debug]\ndefines = ['BIG=(1000 + 20)']\ndenyWarnings = true");
  project.write("own/big.h", "typedef char big[BIG];\n");
  script(project, R"(
    config_header(ctx, "config.h", defines = {"NAME": 'é"\n', "LEVEL": 0, "ON": True, "OFF": False}, checks = [
        check_function(ctx, "cos", define = "COS_IN_LIBC"),
        check_function(ctx, "cos", libs = ["m"]),
        check_function(ctx, "puts", headers = ["stdio.h"]),
        check_function(ctx, "fork", headers = ["stdio.h"]),
        check_function(ctx, "revoke"),
        check_type_size(ctx, "void *"),
        check_type_size(ctx, "big", headers = ["big.h"], flags = ["-Iown"]),
    ]))",
         load_checks);
  EXPECT_EQ(config_for(project, x86_linux), R"(#pragma once

#define NAME "\303\251\042\012"
#define LEVEL 0
#define ON 1
/* #undef OFF */
/* #undef COS_IN_LIBC */
#define HAVE_COS 1
#define HAVE_PUTS 1
/* #undef HAVE_FORK */
/* #undef HAVE_REVOKE */
#define SIZEOF_VOID_P 8
#define SIZEOF_BIG 1020
)");
}

TEST(Checks, EachIsCachedAloneAndSeesAHeaderAppear) {
  Project project;
  print_generated(project, "HAVE_LATE_H", "config.h");
  project.write("main.c",
                program_printing("HAVE_LATE_H",
                                 "#include <config.h>\n#ifndef HAVE_LATE_H\n#define HAVE_LATE_H 0\n#endif"));
  script(project, R"(
    checks = [check_header(ctx, "late.h", flags = ["-Iown"]), check_function(ctx, "fork")]
    config_header(ctx, "config.h", checks))",
         load_checks);
  EXPECT_EQ(project.run().out, "0\n");
  project.write("own/late.h", "");
  EXPECT_EQ(project.build_report().ran("run"), (Words{"check HAVE_LATE_H", "config.h"}));
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Checks, FlagThatTheCompilerRefusesIsAnErrorAndNoAnswer) {
  Project project;
  print_generated(project, "1", "config.h");
  script(project,
         R"(    config_header(ctx, "config.h", [check_header(ctx, "stdio.h", flags = ["-fno-such"])]))",
         load_checks);
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
}

}  // namespace
}  // namespace tenon::test
