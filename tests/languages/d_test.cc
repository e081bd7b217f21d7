// D sources, with and without their runtime, in one link with C and C++.

#include <gtest/gtest.h>

#include <string>

#include "languages/packages.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

constexpr const char* constructed = R"(module state;
__gshared int[] values;
shared static this() { values ~= 42; }
extern (C) int answer() { return values.length ? values[0] : -1; }
)";

// A C program that prints what `answer` gives, and a library of the D in src/.
void make_program(const Project& project, const std::string& keys = "") {
  need_program("ldc2");
  project.manifest("[bin.app]\nsources = [\"main.c\"]\n[native]\nsources = [\"src/**/*.d\"]\n" + keys);
  project.write("main.c", program_printing("answer()", "int answer(void);"));
}

class DSources : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, DSources, setups(), parameter_name);

TEST_P(DSources, BetterCJoinsACProgramWithoutTheRuntime) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "betterC = true");
  project.write("src/answer.d", "extern (C) int answer() { return 42; }\n");
  EXPECT_EQ(project.run().out, "42\n");
  EXPECT_FALSE(contains(read_file(project.output()), "rt_init"));
}

TEST_P(DSources, ImportsAreObserved) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "betterC = true");
  project.write("src/answer.d", R"(import deep.limits;
extern (C) int answer() { return limit + mixin(import("extra.txt")); })");
  project.write("src/deep/limits.d", "module deep.limits;\nenum limit = 1;\n");
  project.write("src/extra.txt", "10");
  EXPECT_EQ(project.run().out, "11\n");
  EXPECT_EQ(project.build_report().ran(), Words{});

  edit(project, "src/deep/limits.d", "1", "2");
  EXPECT_EQ(project.run().out, "12\n");

  project.write("src/extra.txt", "20 /* " + unique_word() + " */");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"src/answer.d"});
  EXPECT_EQ(project.run().out, "22\n");
}

TEST_P(DSources, ModuleConstructorsAndDestructorsRunAroundACxxMain) {
  Project project;
  use_setup(project, GetParam());
  make_program(project);
  edit(project, "tenon.toml", "main.c", "main.cc");
  project.write("main.cc", program_printing("answer()", "extern \"C\" int answer();"));
  project.write("src/state.d", constructed);
  project.write("src/last.d", "import core.stdc.stdio;\nshared static ~this() { puts(\"end\"); }\n");
  EXPECT_EQ(project.run().out, "42\nend\n");
}

TEST_P(DSources, MainCallsCxxAndADependencyThroughItsBinding) {
  need_program("ldc2");
  Project project;
  use_setup(project, GetParam());
  project.neighbour("geo", geo_table("d"));
  write_geo(project, "../geo");
  project.manifest(R"([dependencies]
geo = { path = "../geo" }
[bin.app]
sources = ["main.d", "twice.cc"])");
  project.write("twice.cc", R"(namespace math {
int twice(int x) { try { throw x; } catch (int caught) { return 2 * caught; } }
})");
  project.write("main.d", R"(import core.stdc.stdio, geo;
extern (C++, "math") int twice(int);
void main() {
  auto points = new Pt[1];
  points[0] = Pt(1, 2);
  printf("%d %d\n", twice(geo_dot(&points[0], &points[0])), GEO_CAP);
})");
  EXPECT_EQ(project.run().out, "10 8\n");
  edit(project, "../geo/include/geo.h", "8", "9");
  EXPECT_EQ(project.run().out, "10 9\n");
}

TEST_P(DSources, ImportFolderOutsideThePackageIsRefused) {
  Project project;
  use_setup(project, GetParam());
  make_program(project, "dFlags = [\"-I=" + project.path("../outside").string() + "\"]");
  project.write("../outside/secret.d", "enum secret = 1;\n");
  project.write("src/answer.d", "import secret;\nextern (C) int answer() { return 1; }\n");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, "outside"));
}

TEST_P(DSources, AsanPassesSoundCodeAndReportsAUseAfterFree) {
  Project project;
  use_setup(project, GetParam());
  make_program(project);
  project.write("src/answer.d", R"(import core.memory, std.conv;
extern (C) int answer() {
  int[] kept = new int[100];
  kept[] = 42;
  try { "x".to!int; } catch (ConvException) { GC.collect(); }
  return kept[99].to!string.to!int;
})");
  const Result sound = project.run({"--profile", "asan"});
  EXPECT_EQ(sound.status, 0) << sound.err;
  project.write("src/answer.d", R"(import core.stdc.stdlib;
__gshared int* place;
pragma(inline, false) void drop() { place = cast(int*) malloc(4); free(place); }
extern (C) int answer() { drop(); return *place; })");
  EXPECT_TRUE(contains(project.run({"--profile", "asan"}).err, "heap-use-after-free"));
}

TEST_P(DSources, TestInDLeavesAProgramWithoutDAsItIs) {
  need_program("ldc2");
  Project project;
  use_setup(project, GetParam());
  write_geo(project);
  project.manifest(geo_table("d") + "\n[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(project.run().out, "1\n");
  const std::string alone = read_file(project.output());
  project.extend_manifest("[test.unit]\nsources = ['unit.d']");
  project.write("unit.d",
                "import geo;\nint main() { auto all = new Pt[1]; all[0] = Pt(0, 0); return geo_dot(&all[0], "
                "&all[0]); }");
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_TRUE(same_bytes(read_file(project.output()), alone));
}

TEST(DBuild, GivesTheSameBytesInAnyFolderAndSandbox) {
  Project here;
  Project there{"value", "another folder"};
  here.use_sandbox("namespaces");
  there.use_sandbox("landlock");
  for (Project* project : {&here, &there}) {
    make_program(*project, R"(bindings = [{ header = "include/geo.h", module = "geo", lang = "d" }])");
    write_geo(*project);
    project->write("src/state.d", constructed);
    ASSERT_EQ(project->build({"--skip-link-check"}).status, 0);
  }
  EXPECT_TRUE(same_bytes(read_file(here.output()), read_file(there.output())));
  EXPECT_EQ(read_file(here.output("bindings/geo.d")), read_file(there.output("bindings/geo.d")));
}

TEST(DBuild, DependentImportsWhatIsInTheIncludeFolders) {
  Project project;
  make_program(project, "betterC = true\n[dependencies]\nfive = { path = \"../five\" }");
  project.neighbour("five", "[native]\nsources = [\"src/*.d\"]\nbetterC = true");
  project.write("../five/src/five.d", "int value() { return 5; }\n");
  project.write("src/answer.d", "import five;\nextern (C) int answer() { return value(); }\n");
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
  edit(project, "../five/tenon.toml", "betterC", "include = [\"src\"]\nbetterC");
  EXPECT_EQ(project.run().out, "5\n");
}

TEST(DBuild, FlagsReachTheCompiler) {
  Project project;
  make_program(project, R"(dFlags = ["-d-version=Big"])");
  project.write("src/answer.d", "extern (C) int answer() { version (Big) return 100; else return 1; }\n");
  EXPECT_EQ(project.run().out, "100\n");
}

TEST(DBuild, SharedLibraryStartsItsRuntimeForAPlainCProgram) {
  Project project;
  make_program(project);
  project.write("src/state.d", constructed);
  ASSERT_EQ(project.build({"--lib", "--shared"}).status, 0);
  const std::string rpath = "-Wl,-rpath," + project.output("").string();
  ASSERT_EQ(project.execute({"cc", "main.c", project.output("libapp.so"), rpath, "-o", "out/plain"}).status,
            0);
  EXPECT_EQ(project.execute({project.path("out/plain")}).out, "42\n");
}

TEST(DBuild, ArchiveStartsItsRuntimeForAPlainCProgram) {
  Project project;
  make_program(project);
  project.write("src/state.d", constructed);
  const Record library = project.build_report({"--lib"}).only("artifact");
  Words link{"cc", "-o", "out/plain", "main.c", library["path"]};
  for (int i = 0; !library["linkArgs/" + std::to_string(i)].empty(); ++i) {
    link.push_back(library["linkArgs/" + std::to_string(i)]);
  }
  ASSERT_EQ(project.execute(link).status, 0);
  EXPECT_EQ(project.execute({project.path("out/plain")}).out, "42\n");
}

TEST(DBuild, ReservedWordCannotNameABoundModule) {
  need_zig();
  Project project;
  EXPECT_TRUE(refused(project.tenon({"bindgen", "value.h", "--lang", "d", "--module", "int"}), "PKG0002"));
}

TEST(DBuild, UnitTestsPassAndFailInEveryProfile) {
  need_program("ldc2");
  Project project;
  project.manifest(R"([test.right]
sources = ["right.d"]
dFlags = ["-unittest", "-main"]
[test.wrong]
sources = ["wrong.d"]
dFlags = ["-unittest", "-main"])");
  project.write("right.d", "import core.stdc.stdlib;\nunittest { assert(atoi(\"1\") == 1); }\n");
  project.write("wrong.d", "import core.stdc.stdlib;\nunittest { assert(atoi(\"1\") == 2); }\n");
  for (const char* profile : {"debug", "release"}) {
    const Report report{project.test({"-k", "--json", "--profile", profile})};
    EXPECT_EQ(report.tests(), (Words{"right passed", "wrong failed"})) << profile;
  }
}

TEST(DBuild, ErrorIsReportedAtItsLine) {
  Project project;
  make_program(project);
  project.write("src/answer.d", "\nextern (C) int answer() { return mystery; }\n");
  const Record error = project.build_report({}, 1).only("diagnostic");
  EXPECT_EQ(error["span/file"] + ":" + error["span/line"], "src/answer.d:2");
  EXPECT_TRUE(contains(error["message"], "mystery"));
}

TEST(DBuild, SourceWithTheNameOfABoundModuleIsRefused) {
  Project project;
  make_program(project, R"(bindings = [{ header = "value.h", module = "state", lang = "d" }])");
  need_zig();
  project.write("src/state.d", constructed);
  EXPECT_TRUE(refused(project.build(), "RES0016"));
}

TEST(DBuild, MissingCompilerIsNamed) {
  Project project;
  make_program(project);
  project.write("src/state.d", constructed);
  project.set_env("DC", "absent-ldc");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "absent-ldc"));
}

TEST(DBuild, OnlyBetterCServesAnotherTarget) {
  Project project;
  project.use_toolchain("zig");
  make_program(project);
  project.write("src/answer.d", "extern (C) int answer() { return 42; }\n");
  const Result result = project.build({"--target", windows});
  EXPECT_TRUE(refused(result, "BLD0004"));
  EXPECT_TRUE(contains(result.err, "betterC = true"));

  project.extend_manifest("betterC = true");
  ASSERT_EQ(project.build({"--target", windows, "--target", arm_linux, "--target", wasi}).status, 0);
  project.set_env("PATH", project.command().env["PATH"] + ":" + need_program("node").parent_path().string());
  EXPECT_EQ(project.run({"--target", wasi}).out, "42\n");
}

}  // namespace
}  // namespace tenon::test
