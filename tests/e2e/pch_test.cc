// `pch`, with each compiler: used, never stale, and the same bytes everywhere.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// Its comment keeps it out of the cache that zig's tests share.
std::string header(const std::string& value) {
  return "#pragma once\n#include <stdio.h>\n#include <value.h>\nstatic inline int value(void) { return " +
         value + "; }\n// " + unique_word() + "\n";
}

// A program that includes nothing itself, and prints VALUE from second/value.h: 1.
void prepare(Project& project, const std::string& compiler,
             const std::string& flags = "'-Werror=invalid-pch'") {
  if (compiler == "zig") project.use_toolchain("zig");
  if (compiler == "clang") {
    project.set_env("CC", need_program("clang-19"));
    project.set_env("CXX", need_program("clang++-19"));
  }
  project.manifest("[bin.app]\nsources = ['src/*.c*']\ninclude = ['first', 'second']\npch = 'src/all.h'\n" +
                   ("flags = [" + flags + "]"));
  std::filesystem::create_directories(project.path("first"));
  project.write("second/value.h", "#define VALUE 1\n");
  project.write("src/all.h", header("VALUE"));
  project.write("src/main.c", "int main(void) { printf(\"%d\\n\", value()); }\n");
}

class Pch : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Pch, testing::Values("gcc", "clang", "zig"), parameter_name);

TEST_P(Pch, IsMadeOnceForEachLanguageAndSetOfFlags) {
  Project project;
  prepare(project, GetParam());
  project.extend_manifest(
      "files = [{ match = 'src/own.c', defines = ['OWN'] }]\n[bin.app.linux]\nsources = ['a.S']");
  project.write("src/again.c", "#include \"all.h\"\nint again(void) { return value(); }\n");
  project.write("src/own.c", "int own(void) { return value() + OWN; }\n");
  project.write("src/one.cc", "int one() { return value(); }\n");
  project.write("src/two.cpp", "int two() { return value(); }\n");
  project.write("a.S", ".section .note.GNU-stack, \"\", @progbits\n");
  const Report report = project.build_report();
  EXPECT_EQ(report.ran("precompile"), Words(3, "src/all.h"));
  EXPECT_EQ(report.only("summary")["warnings"], "0");
  EXPECT_EQ(project.run().out, "1\n");

  project.write("src/main.c", "int main(void) { printf(\"%d\\n\", value() + 1); }\n");
  EXPECT_EQ(project.build_report().ran(), (Words{"app", "src/main.c"}));
}

TEST_P(Pch, UnitsDoNotReadTheHeaderAgain) {
  Project project;
  prepare(project, GetParam());
  project.write("src/all.h", "#warning reading the header\n" + header("VALUE"));
  project.write("src/other.c", "int other(void) { return value(); }\n");
  EXPECT_EQ(project.build_report().only("summary")["warnings"], "1");
}

TEST_P(Pch, FollowsEditsOfTheHeaderAndOfWhatItIncludesAndAHeaderThatShadowsThat) {
  Project project;
  prepare(project, GetParam());
  EXPECT_EQ(project.run().out, "1\n");
  project.write("src/all.h", header("VALUE * 10"));
  EXPECT_EQ(project.run().out, "10\n");
  ASSERT_EQ(project.execute({"cp", "-p", "second/value.h", "../time"}).status, 0);
  project.write("second/value.h", "#define VALUE 2\n");
  ASSERT_EQ(project.execute({"touch", "-r", "../time", "second/value.h"}).status, 0);
  EXPECT_EQ(project.run().out, "20\n");
  project.write("first/value.h", "#define VALUE 3\n");
  EXPECT_EQ(project.run().out, "30\n");
}

TEST_P(Pch, FileTimesDoNotMatter) {
  Project project;
  prepare(project, GetParam());
  ASSERT_EQ(project.build().status, 0);
  ASSERT_EQ(project.execute({"touch", "-d", "2001-02-03", "src/all.h", "second/value.h"}).status, 0);
  project.write("src/again.c", "#include \"all.h\"\nint again(void) { return value(); }\n");
  EXPECT_EQ(project.build_report().ran(), (Words{"app", "src/again.c"}));
}

TEST_P(Pch, AnotherFolderAndLandlockGiveTheSameBytes) {
  Project here;
  Project there{"value", "far/far away"};
  here.use_sandbox("namespaces");
  there.use_sandbox("landlock");
  const std::string text = header("VALUE");
  Words objects;
  Words headers;
  for (Project* project : {&here, &there}) {
    prepare(*project, GetParam());
    // A library needs no runtime, so zig can have an empty cache too.
    project->use_cache(project->path("../own-cache"));
    project->manifest("[native]\nsources = ['src/*.c']\ninclude = ['second']\npch = 'src/all.h'");
    project->write("src/all.h", text);
    ASSERT_EQ(project->execute({"touch", "-d", project == &here ? "2001-02-03" : "now", "src/all.h"}).status,
              0);
    EXPECT_EQ(project->build_report().ran("precompile"), Words{"src/all.h"});
    objects.push_back(read_file(project->output("obj/app/libapp.a")));
    const auto size = [](const Path& file) { return std::filesystem::file_size(file); };
    headers.push_back(read_file(std::ranges::max(files_below(project->cache() / "blobs"), {}, size)));
  }
  EXPECT_TRUE(same_bytes(objects[0], objects[1]));
  // gcc's own file is a dump of its memory, addresses and all.
  if (GetParam() != "gcc") {
    EXPECT_TRUE(same_bytes(headers[0], headers[1]));
  }
}

TEST_P(Pch, ComesBeforeWhatAFlagIncludes) {
  Project project;
  prepare(project, GetParam(), "'-include', 'src/forced.h', '-Werror=invalid-pch'");
  project.write("src/forced.h", "static int forced(void) { return value() + 1; }\n");
  project.write("src/main.c", "int main(void) { printf(\"%d\\n\", forced()); }\n");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST_P(Pch, ErrorsAndDebugDataNameTheHeaderWhereItLies) {
  Project project;
  prepare(project, GetParam());
  ASSERT_EQ(project.build().status, 0);
  const Result listed =
      project.execute({need_program("gdb"), "-batch", "-ex", "list value", project.output()});
  EXPECT_TRUE(contains(listed.out, "static inline int value"));

  project.write("src/main.c", "int main(void) { return value(1, 2); }\n");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "./src/all.h:4"));
  EXPECT_TRUE(lacks(result.err, "/proc/"));
}

TEST(PchKey, CoverageCountsTheHeadersLines) {
  for (const char* compiler : {"gcc", "zig"}) {
    Project project;
    prepare(project, compiler);
    project.manifest("[test.app]\nsources = ['src/*.c']\ninclude = ['second']\npch = 'src/all.h'");
    ASSERT_EQ(project.test({"--profile", "coverage"}).status, 0);
    EXPECT_TRUE(contains(read_file(project.output("lcov.info", "coverage")), "src/all.h\n"));
  }
}

TEST(PchKey, WhereGccDeclinesItTheUnitStillGetsTheHeader) {
  Project project;
  project.extend_manifest("pch = 'value.h'\nflags = ['-Winvalid-pch']");
  project.write("main.c", program_printing("VALUE"));
  project.wrap_compile_of("main.c", "cc \"$@\" -fexceptions");
  const Result result = project.run();
  EXPECT_TRUE(contains(result.err, "[-Winvalid-pch]"));
  EXPECT_EQ(result.out, "1\n");
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(PchKey, EditorsAreToldToIncludeTheHeader) {
  Project project;
  project.extend_manifest("pch = 'value.h'");
  project.write("main.c", program_printing("VALUE"));
  ASSERT_EQ(project.build().status, 0);
  const Record entry = parse_records(project.read("compile_commands.json")).at(0);
  EXPECT_EQ(entry["arguments/1"], "-include");
  EXPECT_EQ(entry["arguments/2"], project.path("value.h"));
  EXPECT_EQ(project.execute({need_program("clangd-19"), "--check=main.c"}).status, 0);
}

TEST(PchKey, MayBeGeneratedOrInATreeOrADependencyAndReachesNoDependent) {
  Project project;
  project.manifest(R"([dependencies]
lib = { path = '../lib' }
[generate."made.h"]
defines = { MADE = 20 }
[bin.app]
sources = ['main.c']
pch = '@gen/made.h')");
  project.neighbour("lib", "[native]\nsources = ['lib.c']\npch = '@far/far.h'\nvendor.far.path = '../far'");
  project.write("../far/far.h", "#define FAR 1\n");
  project.write("../lib/lib.c", "int far = FAR;\n");
  project.write("main.c", program_printing("MADE + far", "extern int far;\n#ifdef FAR\n#error\n#endif"));
  EXPECT_EQ(project.run().out, "21\n");
}

TEST(PchKey, EachLibraryOfAScriptHasItsOwn) {
  Project project;
  project.write("build.star", R"(def build(ctx):
    ctx.native(sources = ["lib/a.c"], pch = "lib/a.h")
    ctx.c_library("b", sources = ["lib/b.c"], pch = ctx.write("b.h", "#define N 20\n"))
    ctx.c_library("c", sources = ["lib/c.c"])
)");
  project.write("lib/a.h", "#define N 1\n");
  project.write("lib/a.c", "int a = N;\n");
  project.write("lib/b.c", "int b = N;\n");
  project.write("lib/c.c", "enum { N = 300 };\nint c = N;\n");
  project.write("main.c", program_printing("a + b + c", "extern int a, b, c;"));
  EXPECT_EQ(project.run().out, "321\n");
}

TEST(PchKey, MustNameOneFileThatCompiles) {
  Project project;
  project.write("quo\"te.h", "");
  for (const std::string name : {"absent.h", "*.h", "quo\"te.h", "../value.h"}) {
    project.manifest("[bin.app]\nsources = ['main.c']\npch = '" + name + "'");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "PKG0002"));
    EXPECT_TRUE(contains(result.err, project.place_of("pch")));
  }
  project.manifest("[bin.app]\nsources = ['main.c']\npch = 'value.h'");
  project.write("value.h", "#error broken\n");
  EXPECT_TRUE(contains(project.build().err, "cannot precompile 'value.h'"));
}

}  // namespace
}  // namespace tenon::test
