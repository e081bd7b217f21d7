// Path dependencies: what reaches a dependent, what stays hidden, and how a hidden header is explained.

#include <gtest/gtest.h>

#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

// A neighbouring package with include/NAME.h and `int NAME(void)`. `more` follows its [native] keys.
void add_library(const Project& project, const std::string& name, const std::string& returned,
                 const std::string& more = {}) {
  project.neighbour(name, "[native]\nsources = ['src/*.c']\ninclude = ['include']\n" + more);
  project.write("../" + name + "/include/" + name + ".h", "int " + name + "(void);\n");
  project.write("../" + name + "/src/" + name + ".c",
                "int " + name + "(void) { return " + returned + "; }\n");
}

std::string dependency_on(const std::string& name, const std::string& more = {}) {
  return "[dependencies." + name + "]\npath = '../" + name + "'\n" + more + "\n";
}

void print_through(const Project& project, const std::string& header, const std::string& expression) {
  project.write("main.c", program_printing(expression, "#include \"" + header + "\""));
}

TEST(Dependency, IsCompiledLinkedAndRebuilt) {
  Project project;
  add_library(project, "lib", "1");
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "lib.h", "lib()");
  EXPECT_EQ(project.run().out, "1\n");
  add_library(project, "lib", "2");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"../lib/src/lib.c"});
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Dependency, MayBeHeadersAlone) {
  Project project;
  project.neighbour("lib", "[native]\ninclude = ['.']");
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "lib.h", "LIB");
  for (const std::string value : {"1", "2"}) {
    project.write("../lib/lib.h", "#define LIB " + value + "\n");
    EXPECT_EQ(project.run().out, value + "\n");
  }
}

TEST(Dependency, PassesOnItsPublicDefinesOnly) {
  Project project;
  add_library(project, "lib", "SHARED + OWN", "publicDefines = ['SHARED=10']\ndefines = ['OWN=1']");
  project.extend_manifest(dependency_on("lib"));
  project.write("value.h",
                "#ifdef OWN\n#error leaked\n#endif\n#include \"lib.h\"\n#define VALUE lib() + SHARED\n");
  EXPECT_EQ(project.run().out, "21\n");
}

TEST(Dependency, PassesOnItsLibsToTheLink) {
  Project project;
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "lib.h", "lib()");
  const std::string cube_root = "({ double cbrt(double); volatile double cube = 8; cbrt(cube); })";
  add_library(project, "lib", cube_root);
  EXPECT_EQ(project.build_report({}, 1).failed("link").size(), 1U);
  add_library(project, "lib", cube_root, "libs = ['m']");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Dependency, IsLinkedWholeSoItsConstructorsRun) {
  Project project;
  add_library(project, "lib", "0");
  project.write(
      "../lib/src/unreferenced.c",
      "#include <stdio.h>\n__attribute__((constructor)) static void start(void) { puts(\"started\"); }\n");
  project.extend_manifest(dependency_on("lib"));
  EXPECT_EQ(project.run().out, "started\n1\n");
}

TEST(Dependency, ThatDefinesASymbolTwiceFailsTheLink) {
  Project project;
  for (const std::string name : {"left", "right"}) {
    add_library(project, name, "0");
    project.write("../" + name + "/src/twice.c", "int defined_twice = 1;\n");
    project.extend_manifest(dependency_on(name));
  }
  const Result result = project.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "defined_twice"));
}

TEST(Dependency, ReachedByTwoRoutesIsBuiltOnce) {
  Project project;
  add_library(project, "base", "5");
  for (const std::string name : {"left", "right"}) {
    add_library(project, name, "({ int base(void); base(); })", dependency_on("base"));
    project.extend_manifest(dependency_on(name));
  }
  project.write("value.h", "#include \"left.h\"\n#include \"right.h\"\n#define VALUE left() + right()\n");
  EXPECT_EQ(project.build_report().ran("compile"),
            (Words{"../base/src/base.c", "../left/src/left.c", "../right/src/right.c", "main.c"}));
  EXPECT_EQ(project.run().out, "10\n");
}

TEST(Dependency, ProfilesOfItsOwnDoNotCount) {
  Project project;
  add_library(project, "lib", "LEVEL", "[profile.debug]\ndefines = ['LEVEL=1']");
  project.extend_manifest(dependency_on("lib") + "[profile.debug]\ndefines = ['LEVEL=2']");
  print_through(project, "lib.h", "lib()");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Dependency, ForDevelopmentReachesTestsButNotBinaries) {
  Project project;
  add_library(project, "kit", "0");
  project.write("tests/unit.c", "#include \"kit.h\"\nint main(void) { return kit(); }\n");
  project.extend_manifest(
      "[test.unit]\nsources = ['tests/unit.c']\n[dev-dependencies]\nkit = { path = '../kit' }");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
  print_through(project, "kit.h", "kit()");
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
}

TEST(Dependency, CycleIsShown) {
  Project project;
  add_library(project, "ping", "0", dependency_on("pong"));
  add_library(project, "pong", "0", dependency_on("ping"));
  project.extend_manifest(dependency_on("ping"));
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0010"));
  for (const char* part : {"ping", "pong", "tenon.toml:"}) {
    EXPECT_TRUE(contains(result.err, part));
  }
}

TEST(Dependency, WhoseManifestNamesAnotherPackageIsRefused) {
  Project project;
  add_library(project, "actual", "0");
  project.extend_manifest("[dependencies]\nexpected = { path = '../actual' }");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0004"));
  EXPECT_TRUE(contains(result.err, project.place_of("expected")));
}

TEST(Dependency, WithTwoSourcesIsRefused) {
  Project project;
  add_library(project, "base", "0");
  project.write("../fork/tenon.toml", "[package]\nname = 'base'\n");
  add_library(project, "lib", "0", "[dependencies]\nbase = { path = '../fork' }");
  project.extend_manifest(dependency_on("lib") + dependency_on("base"));
  EXPECT_TRUE(refused(project.build(), "PKG0005"));
}

TEST(Dependency, MistakeInItsManifestIsShownWhereTheUserKeepsIt) {
  Project project;
  add_library(project, "lib", "0", "wrong = 1");
  project.extend_manifest(dependency_on("lib"));
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0003"));
  EXPECT_TRUE(contains(result.err, "../lib/tenon.toml:6:"));
}

TEST(Dependency, CompilerMessageNamesItsFileWhereTheUserKeepsIt) {
  Project project;
  add_library(project, "lib", "undeclared");
  project.extend_manifest(dependency_on("lib"));
  EXPECT_TRUE(contains(project.build().err, "../lib/src/lib.c:1:"));
}

TEST(OwnLibrary, IsUsedByEachBinaryAsByADependent) {
  Project project;
  project.manifest(R"(
[native]
sources = ["lib/*.c"]
include = ["lib"]
publicDefines = ["OFFSET=10"]
[bin.one]
sources = ["main.c"]
defines = ["N=1"]
[bin.two]
sources = ["main.c"]
defines = ["N=2"])");
  project.write("lib/twice.h", "int twice(int);\n");
  project.write("lib/twice.c", "int twice(int n) { return 2 * n; }\n");
  print_through(project, "twice.h", "twice(N) + OFFSET");
  EXPECT_EQ(project.run({"one"}).out, "12\n");
  EXPECT_EQ(project.run({"two"}).out, "14\n");
}

// The `help:` of a failed build, and all that follows it.
std::string help_of(const Result& result) {
  EXPECT_TRUE(refused(result, "BLD0001"));
  const std::size_t start = result.err.find("help:");
  return start == std::string::npos ? "" : result.err.substr(start);
}

TEST(MissingHeader, MessageListsTheFoldersSearched) {
  Project project;
  add_library(project, "lib", "0");
  project.write("own-headers/unrelated.h", "");
  project.extend_manifest("include = ['own-headers']\n" + dependency_on("lib"));
  print_through(project, "nowhere.h", "0");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  for (const char* part : {"nowhere.h", "own-headers", "../lib/include"}) {
    EXPECT_TRUE(contains(result.err, part));
  }
}

TEST(MissingHeader, InAFolderThatIsNotNamedGetsTheIncludeLine) {
  Project project;
  project.write("extras/extra.h", "#define EXTRA 3\n");
  print_through(project, "extra.h", "EXTRA");
  const std::string help = help_of(project.build());
  EXPECT_TRUE(contains(help, "nclude"));
  EXPECT_TRUE(contains(help, "extras"));
  project.extend_manifest("include = ['extras']");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST(MissingHeader, OfAnIndirectDependencyGetsTheDependencyLine) {
  Project project;
  add_library(project, "base", "5");
  add_library(project, "lib", "0", dependency_on("base"));
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "base.h", "base()");
  const std::string help = help_of(project.build());
  EXPECT_TRUE(contains(help, "dependencies"));
  EXPECT_TRUE(contains(help, "base"));
  add_library(project, "lib", "0", dependency_on("base", "public = true"));
  EXPECT_EQ(project.run().out, "5\n");
}

TEST(MissingHeader, PrivateToADependencyGetsTheIncludeLine) {
  Project project;
  add_library(project, "lib", "0", "privateInclude = ['internal']");
  project.write("../lib/internal/detail.h", "#define DETAIL 3\n");
  project.write("../lib/src/user.c", "#include \"detail.h\"\nint user = DETAIL;\n");
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "detail.h", "DETAIL");
  const Result result = project.build({"-k"});
  EXPECT_TRUE(lacks(result.err, "user.c:"));
  EXPECT_TRUE(contains(help_of(result), "internal"));
}

TEST(MissingHeader, PrivateToADependencyIsNotReachedThroughItsParentFolder) {
  Project project;
  add_library(project, "lib", "0");
  project.write("../lib/src/detail.h", "#define DETAIL 3\n");
  project.extend_manifest(dependency_on("lib"));
  print_through(project, "../src/detail.h", "DETAIL");
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
  EXPECT_EQ(project.execute({"cc", "-fsyntax-only", "-I../lib/include", "main.c"}).status, 0);
}

TEST(MissingHeader, UnderADotNameGetsThePackagesIncludeLine) {
  Project project;
  project.write(".config/local.h", "#define LOCAL 3\n");
  print_through(project, ".config/local.h", "LOCAL");
  const std::string help = help_of(project.build());
  EXPECT_TRUE(contains(help, "[package]"));
  EXPECT_TRUE(contains(help, ".config"));
  project.manifest("include = ['.config/**']\n[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST(MissingHeader, ThatThePackageExcludesGetsTheExcludeLine) {
  Project project;
  project.write("assets/table.h", "#define TABLE 3\n");
  print_through(project, "assets/table.h", "TABLE");
  EXPECT_EQ(project.run().out, "3\n");
  project.manifest("exclude = ['assets/**']\n[bin.app]\nsources = ['main.c']");
  EXPECT_TRUE(contains(help_of(project.build()), "exclude"));
}

TEST(Dependency, FindsTheFilesThatItsFlagsName) {
  Project project;
  project.neighbour("five", "[native]\nsources = ['five.c']\nflags = ['-include', 'first.h']");
  project.write("../five/first.h", "#define FIVE 5\n");
  project.write("../five/five.c", "int five(void) { return FIVE; }\n");
  project.write("first.h", "#define FIVE 6\n");
  project.write("main.c", program_printing("five()", "int five(void);"));
  project.extend_manifest("[dependencies]\nfive = { path = '../five' }");
  EXPECT_EQ(project.run().out, "5\n");
}

}  // namespace
}  // namespace tenon::test
