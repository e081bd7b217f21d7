// Pascal programs on C libraries, and Pascal libraries under C.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "languages/packages.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* geo_user = R"(uses geo;
var a: Pt;
begin a.x := 1; a.y := 2; writeln(geo_dot(@a, @a), ' ', GEO_CAP); end.
)";

constexpr const char* library_source = R"(library answers;
function Hidden: longint; cdecl; begin Hidden := 42; end;
exports Hidden name 'answer';
end.
)";

void make_program(const Project& project, const std::string& source, const std::string& more = "") {
  need_program("fpc");
  project.manifest("[bin.app]\nsources = [\"main.pas\"]\n" + more);
  project.write("main.pas", source);
}

// A Pascal library, and a C program that prints what its `answer` gives.
void make_library(const Project& project) {
  need_program("fpc");
  project.manifest("[bin.app]\nsources = [\"main.c\"]\n[native]\nsources = [\"answers.pas\"]");
  project.write("answers.pas", library_source);
  project.write("main.c", program_printing("answer()", "int answer(void);"));
}

std::string unit_with(const std::string& constant) {
  return "unit limits;\ninterface\nconst limit = " + constant + ";\nimplementation\nend.\n";
}

class Pascal : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Pascal, setups(), parameter_name);

TEST_P(Pascal, ProgramCallsADependencyThroughItsBinding) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, geo_user, "[dependencies]\ngeo = { path = \"../geo\" }");
  project.neighbour("geo", geo_table("pascal"));
  write_geo(project, "../geo");
  EXPECT_EQ(project.run().out, "5 8\n");
  edit(project, "../geo/include/geo.h", "8", "9");
  edit(project, "../geo/src/geo.c", "return", "return 100 +");
  EXPECT_EQ(project.run().out, "105 9\n");
}

TEST_P(Pascal, ProgramCallsPrebuiltStaticAndSharedLibraries) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, R"(function one: longint; cdecl; external;
function two: longint; cdecl; external;
begin writeln(one, two); end.)",
               "archives = [\"libone.a\"]\n[bin.app.linux]\ndylibs = [\"libtwo.so\"]");
  project.write("one.c", "int one(void) { return 1; }\n");
  project.write("two.c", "int two(void) { return 2; }\n");
  const char* make =
      "cc -c one.c && ar rc libone.a one.o && cc -shared two.c -Wl,-soname,libtwo.so -o libtwo.so";
  ASSERT_EQ(project.execute({"sh", "-c", make}).status, 0);
  EXPECT_EQ(project.run().out, "12\n");
}

TEST_P(Pascal, ConstructorsAndBufferedOutputOfCAreKept) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "begin end.", "[native]\nsources = [\"early.c\"]");
  project.write("early.c", R"(#include <stdio.h>
__attribute__((constructor)) static void early(void) { printf("early"); })");
  EXPECT_EQ(project.run().out, "early");
}

TEST_P(Pascal, CxxCatchesItsOwnExceptions) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "function caught: longint; cdecl; external;\nbegin writeln(caught); end.",
               "[native]\nsources = [\"caught.cc\"]");
  project.write("caught.cc", R"(struct Guard { ~Guard(); };
Guard::~Guard() {}
static void fail() { Guard guard; throw 42; }
extern "C" int caught() { try { fail(); } catch (int value) { return value; } return 0; })");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST_P(Pascal, UnitsAndIncludesAreObserved) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "uses limits;\n{$i extra.inc}\nbegin writeln(limit + extra); end.",
               R"(include = ["first", "second"])");
  project.write("first/extra.inc", "const extra = 10;\n");
  project.write("second/limits.pas", unit_with("1"));
  EXPECT_EQ(project.run().out, "11\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  project.write("second/limits.pas", unit_with("2"));
  EXPECT_EQ(project.run().out, "12\n");
  project.write("first/extra.inc", "const extra = 20;\n");
  EXPECT_EQ(project.run().out, "22\n");
  project.write("first/limits.pas", unit_with("3"));
  EXPECT_EQ(project.run().out, "23\n");
}

TEST_P(Pascal, LibraryIsLinkedByCAndExportsOnlyWhatItNames) {
  Project project;
  use_setup(project, GetParam());
  make_library(project);
  EXPECT_EQ(project.run().out, "42\n");
  EXPECT_EQ(project.execute({"nm", "-D", "--defined-only", "-j", project.output("libapp.so")}).out,
            "answer\n");
  edit(project, "answers.pas", "42", "43");
  EXPECT_EQ(project.run().out, "43\n");
}

TEST_P(Pascal, CBesideALibraryIsInItAloneSoItsVariablesExistOnce) {
  Project project;
  use_setup(project, GetParam());
  make_library(project);
  edit(project, "tenon.toml", "\"answers.pas\"", "\"answers.pas\", \"count.c\"");
  project.write("count.c", "int count(void) { static int calls; return ++calls; }\n");
  project.write("answers.pas", R"(library answers;
function count: longint; cdecl; external name 'count';
function answer: longint; cdecl; begin answer := count; end;
function next: longint; cdecl; begin next := count; end;
exports answer, next;
end.
)");
  project.write("main.c", program_printing("(answer(), next())", "int answer(void), next(void);"));
  EXPECT_EQ(project.run().out, "2\n");
  project.write("main.c", program_printing("(answer(), count())", "int answer(void), count(void);"));
  EXPECT_TRUE(failed_with(project.build(), "LNK0001"));
}

TEST_P(Pascal, PluginIsLoadedByC) {
  Project project;
  use_setup(project, GetParam());
  make_library(project);
  edit(project, "tenon.toml", "[native]", "libs = [\"dl\"]\n[plugin.answers]");
  project.write("main.c", program_printing(R"(((int (*)(void))dlsym(dlopen(PLUGIN, RTLD_NOW), "answer"))())",
                                           "#include <dlfcn.h>\n#define PLUGIN \"$ORIGIN/answers.so\""));
  EXPECT_EQ(project.run().out, "42\n");
}

TEST_P(Pascal, UnitFolderOutsideThePackageIsRefused) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "uses limits;\nbegin end.",
               "pascalFlags = [\"-Fu" + project.path("../outside").string() + "\"]");
  project.write("../outside/limits.pas", unit_with("1"));
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, "outside"));
}

TEST(PascalBuild, WithoutDebugDataGivesTheSameBytesInAnyFolderAndSandbox) {
  Project here;
  Project there{"value", "another folder"};
  here.use_sandbox("namespaces");
  there.use_sandbox("landlock");
  for (Project* project : {&here, &there}) {
    make_program(*project, geo_user, geo_table("pascal"));
    write_geo(*project);
    // fpc writes its working folder into debug data, and only namespaces can fix that folder.
    project->extend_manifest("[profile.debug]\ndebugInfo = false");
    ASSERT_EQ(project->build().status, 0);
  }
  EXPECT_TRUE(same_bytes(read_file(here.output()), read_file(there.output())));
}

TEST(PascalBuild, ProgramStartsTheRuntimeOfD) {
  need_program("ldc2");
  Project project;
  make_program(project, "function answer: longint; cdecl; external;\nbegin writeln(answer); end.",
               "[native]\nsources = [\"state.d\"]");
  project.write("state.d", R"(__gshared int[] values;
shared static this() { values ~= 42; }
extern (C) int answer() { return values.length ? values[0] : -1; })");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(PascalBuild, SourceWinsOverACompiledUnitOfTheSameAge) {
  Project project;
  make_program(project, "uses limits;\nbegin writeln(limit); end.");
  project.write("limits.pas", unit_with("1"));
  ASSERT_EQ(project.execute({need_program("fpc"), "limits.pas"}).status, 0);
  const auto age = fs::last_write_time(project.path("limits.pas"));
  project.write("limits.pas", unit_with("2"));
  fs::last_write_time(project.path("limits.pas"), age);
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(PascalBuild, FlagsAndOddNamesReachTheCompiler) {
  Project project;
  make_program(project, "", R"(pascalFlags = ["-dBIG"])");
  edit(project, "tenon.toml", "main.pas", "a b/*.pas");
  project.write("a b/é x.pas", "begin writeln({$ifdef BIG}100{$else}1{$endif}); end.");
  EXPECT_EQ(project.run().out, "100\n");
}

TEST(PascalBuild, LinkerFlagsOfTheProfileApplyAndTheirMapIsKept) {
  need_program("fpc");
  Project project;
  project.manifest(
      "[bin.app]\nsources = ['main.pas']\n[profile.debug]\nlinkFlags = ['-pipe', '-Wl,-Map=own.map']");
  project.write("main.pas", "begin writeln(1) end.\n");
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_TRUE(contains(read_file(project.output("own.map")), "main"));
}

TEST(PascalBuild, InstalledProgramFindsItsLibraryAfterAMove) {
  Project project;
  make_library(project);
  ASSERT_EQ(project.start("install", {"--prefix", project.path("../prefix")}).wait().status, 0);
  fs::rename(project.path("../prefix"), project.path("../moved"));
  project.remove("out");
  EXPECT_EQ(project.execute({project.path("../moved/bin/app")}).out, "42\n");
}

TEST(PascalBuild, TestFindsThePackagesLibrary) {
  Project project;
  make_library(project);
  project.extend_manifest("[test.answer]\nsources = [\"main.c\"]");
  EXPECT_EQ(project.test_report().tests(), Words{"answer passed"});
}

TEST(PascalBuild, ErrorsAreReportedWithTheirCause) {
  Project project;
  make_program(project, "begin writeln(mystery); end.");
  const Result unknown = project.build();
  EXPECT_TRUE(failed_with(unknown, "BLD0001"));
  EXPECT_TRUE(contains(unknown.err, "main.pas(1,15)"));

  project.write("main.pas", "function absent: longint; cdecl; external;\nbegin writeln(absent); end.");
  const Result undefined = project.build();
  EXPECT_TRUE(refused(undefined, "LNK0001"));
  EXPECT_TRUE(contains(undefined.err, "'absent'"));
}

TEST(PascalBuild, MisplacedAndDoubleMainSourcesAreRefused) {
  Project project;
  make_program(project, library_source);
  EXPECT_TRUE(contains(line_with(project.build().err, "PKG0002"), "is a Pascal library"));
  project.write("main.pas", "begin end.");
  project.write("second.pas", "begin end.");
  edit(project, "tenon.toml", "main.pas", "*.pas");
  EXPECT_TRUE(contains(line_with(project.build().err, "PKG0002"), "two main Pascal sources"));
}

TEST(PascalBuild, WhatWouldBeIgnoredIsRefused) {
  Project project;
  make_program(project, unit_with("1"));
  EXPECT_TRUE(contains(line_with(project.build().err, "PKG0002"), "no Pascal program"));
  make_library(project);
  project.extend_manifest(R"(soVersion = "1.2.3")");
  EXPECT_TRUE(contains(line_with(project.build().err, "PKG0002"), "soVersion"));
}

TEST(PascalBuild, MissingCompilerIsNamed) {
  Project project;
  make_program(project, "begin end.");
  project.set_env("FPC", "absent-fpc");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "absent-fpc"));
}

TEST(PascalBuild, OtherTargetsAndSanitizersAreRefused) {
  Project project;
  make_program(project, "begin end.");
  EXPECT_TRUE(refused(project.build({"--profile", "asan"}), "BLD0004"));
  project.use_toolchain("zig");
  const Result result = project.build({"--target", windows});
  EXPECT_TRUE(refused(result, "BLD0004"));
  EXPECT_TRUE(contains(result.err, windows));
}

}  // namespace
}  // namespace tenon::test
