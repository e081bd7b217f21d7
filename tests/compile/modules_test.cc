// C++20 modules with the bundled compiler: their order, what an edit compiles, and their errors.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

std::string main_printing(const std::string& imports, const std::string& expression) {
  return imports + "\nextern \"C\" int printf(const char*, ...);\nint main() { printf(\"%d\\n\", " +
         expression + "); }\n";
}

class Modules : public testing::Test {
 protected:
  Modules() {
    project_.use_toolchain("zig");
    project_.manifest("[bin.app]\nsources = ['*.cppm', '*.cc']");
    project_.write("main.cc", main_printing("import a;", "a()"));
    interface("export int a() { return 1; }");
  }

  void interface(const std::string& text) { project_.write("a.cppm", "export module a;\n" + text + "\n"); }

  // `app` uses the package `lib`, which has the module `b`.
  void add_library(const std::string& keys, const std::string& text, const std::string& own_keys = "") {
    project_.manifest("[dependencies]\nlib = { path = '../lib' }\n[bin.app]\nsources = ['main.cc']\n" +
                      own_keys);
    project_.neighbour("lib", "[native]\nsources = ['src/*.cppm']\n" + keys);
    project_.write("../lib/src/b.cppm", text);
    project_.write("main.cc", main_printing("import b;", "b()"));
  }

  Project project_;
};

TEST_F(Modules, PartitionsImplementationUnitsAndEveryEndingAreOrdered) {
  project_.manifest("[bin.app]\nsources = ['*.cppm', '*.cc', '*.ixx']");
  interface("export import :one;\nimport :inner;\nimport dotted.name;\nexport int a();");
  project_.write("z.ixx", "export module a:one;\nexport inline int one() { return 1; }\n");
  project_.write("y.cc", "module a:inner;\nint inner() { return 20; }\n");
  project_.write("x.cc",
                 "\xEF\xBB\xBF"
                 "export module dotted.name;\r\nexport constexpr int dotted = 300;\r\n");
  project_.write(
      "a.cc",
      "module a;\nimport :inner;\nimport dotted.name;\nint a() { return one() + inner() + dotted; }\n"
      "const char* text = R\"(\nimport nothing;\n)\";\n#if 0\nimport nothing;\n#endif\n");
  EXPECT_EQ(project_.run().out, "321\n");
  EXPECT_EQ(project_.build_report().ran(), Words{});
}

TEST_F(Modules, EditToABodyCompilesNoImporter) {
  project_.write("b.cppm", "export module b;\nexport int b() { return 0; }\n");
  const auto write = [&](const std::string& value) {
    interface("import b;\nnamespace n {\nexport class C {\n public:\n  C() : x{" + std::string("2") +
              "} { x += " + value + "; }\n  int get() const { return x + " + value +
              "; }\n  int x;\n};\n}\nexport int a() {\n  return n::C().get() + " + value + ";\n}");
  };
  write("1");
  EXPECT_EQ(project_.run().out, "5\n");
  write("100 + 0 * __LINE__");
  const Report report = project_.build_report();
  // An earlier run may have left any of this in the shared cache.
  for (const Record& step : report.all("action")) {
    EXPECT_NE(step["label"], "main.cc");
    EXPECT_NE(step["kind"], "interface");
  }
  EXPECT_EQ(project_.run().out, "302\n");
}

TEST_F(Modules, BodyThatImportersNeedReachesThemWhateverHidesIt) {
  for (const std::string head :
       {"export inline int a()", "#define H inline\nexport H int a()", "#define H auto\nexport H a()",
        "#define H constexpr\nexport H int a()", "#define H template <class = void>\nexport H int a()",
        "export inline int a();\nint a()", "export auto a()"}) {
    for (const std::string value : {"7", "8"}) {
      interface(head + " { return " + value + "; }");
      EXPECT_EQ(project_.run().out, value + "\n") << head;
    }
  }
}

TEST_F(Modules, WhatThePreprocessorDoesInABodyOrBesideTheSourceReachesImporters) {
  project_.write("main.cc", main_printing("import a;", "seen == own()"));
  project_.write("near.h", "");
  for (const std::string text :
       {"#define LOG (void)__COUNTER__\nvoid f() { LOG; }\nexport constexpr int seen = __COUNTER__;",
        "void f() { _Pragma(\"pack(1)\") }\nstruct S { char c; int i; };\nexport constexpr int seen = "
        "sizeof(S);",
        "#define HAS(x) __has_include(x)\n#if HAS(\"near.h\")\nexport constexpr int seen = 1;\n#else\n"
        "export constexpr int seen = 0;\n#endif"}) {
    interface(text + "\nexport int own() { return seen; }");
    EXPECT_EQ(project_.run().out, "1\n") << text;
  }
}

TEST_F(Modules, ImporterKeepsItsPchWhateverItsCommentsSay) {
  project_.extend_manifest("pch = 'first.h'");
  project_.write("first.h", "#define AT_LEAST(x) ((x) <= 3)\n");
  project_.write("main.cc",
                 main_printing("/* The\n module starts here. */\n#if AT_LEAST(2)\nimport a;\n#endif", "a()"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Modules, InlineCodeKeepsItsFileAndLineAndFindsTheHeaderBesideIt) {
  add_library("",
              "module;\n#include \"near.h\"\nexport module b;\nint other() {\n  return \\\n 0;\n}\n"
              "export inline int b() { return __LINE__ + near(); }\n"
              "export inline const char* file() { return __FILE__; }\n");
  project_.write("../lib/src/near.h", "inline int near() { return 100; }\n");
  project_.write("main.cc",
                 main_printing("import b;", "b() + !!__builtin_strcmp(file(), \"out/pkg/lib/src/b.cppm\")"));
  EXPECT_EQ(project_.run().out, "108\n");
  project_.write("../lib/src/near.h", "inline int near() { return 200; }\n");
  EXPECT_EQ(project_.run().out, "208\n");
  EXPECT_FALSE(contains(project_.read(project_.output()), "/proc/self"));
  EXPECT_FALSE(contains(project_.read(project_.output()), "outlines/"));
}

TEST_F(Modules, ImporterWithOtherFlagsGetsTheProvidersMacros) {
  add_library(
      "cxxStd = 'c++20'\ndefines = ['VALUE=4']\nprivateInclude = ['private']",
      "module;\n#include <hidden.h>\nexport module b;\nexport inline int b() { return VALUE + hidden; }\n",
      "cxxStd = 'c++23'\ndefines = ['VALUE=9']\nflags = ['-fno-exceptions', '-O1']");
  project_.write("../lib/private/hidden.h", "inline int hidden = 10;\n");
  EXPECT_EQ(project_.run().out, "14\n");
}

TEST_F(Modules, HeaderMayImportWhatALibraryProvides) {
  add_library("", "export module b;\nexport int b() { return 5; }\n");
  project_.write("all.h", "import b;\n");
  project_.write("main.cc", main_printing("#include \"all.h\"", "b()"));
  EXPECT_EQ(project_.run().out, "5\n");
}

TEST_F(Modules, ProjectWithoutThemScansNothingUntilItsFirstImport) {
  project_.manifest("[bin.app]\nsources = ['main.cc']\ncxxStd = 'c++23'");
  project_.write("main.cc", main_printing("int module = 1, import = 2;", "module + import"));
  const Report report = project_.build_report();
  EXPECT_EQ(report.ran("scan"), Words{});
  EXPECT_EQ(report.cached("scan"), Words{});
  project_.write("main.cc",
                 "import std.compat;\nint main() { printf(\"%d\\n\", int(std::string(\"abc\").size())); }\n");
  EXPECT_EQ(project_.run().out, "3\n");
}

TEST_F(Modules, StandardModuleIsSharedByProjects) {
  project_.write("main.cc", "import std;\nint main() { std::cout << 1; }\n");
  EXPECT_EQ(project_.run().out, "1");
  Project other;
  other.use_toolchain("zig");
  other.manifest("[bin.app]\nsources = ['m.cppm']\ndefines = ['OWN']\ninclude = ['.']\nflags = ['-Wall']");
  other.write("m.cppm", "import std;\nint main() { std::cout << 2; }\n");
  EXPECT_EQ(other.build_report().cached("precompile"), Words{"the module std"});
}

TEST_F(Modules, VerifyAndAuditPass) {
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_TRUE(contains(project_.tenon({"audit", "--json"}).out, "a.cppm"));
  // A program would have the runtime made again.
  project_.manifest("[native]\nsources = ['*.cppm', '*.cc']");
  EXPECT_EQ(project_.start("verify").wait().status, 0);
}

TEST_F(Modules, CheckSaysThatItLeavesThemOut) {
  const Result result = project_.start("check").wait();
  EXPECT_EQ(result.status, 0);
  EXPECT_TRUE(contains(result.err, "warning[MOD0007]"));
}

TEST_F(Modules, EditorGetsTheStandardModuleOnceItIsImported) {
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_FALSE(contains(project_.read("compile_commands.json"), "std.cppm"));
  interface("import std;\nexport int a() { return 1; }");
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_TRUE(contains(project_.read("compile_commands.json"), "std.cppm"));
}

TEST_F(Modules, MissingModuleIsNamedWithItsLine) {
  project_.write("main.cc", "// first\nimport b;\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0001"));
  EXPECT_TRUE(contains(result.err, "main.cc:2:1"));
}

TEST_F(Modules, TwoProvidersAreNamed) {
  project_.write("b.cppm", "\nexport module a;\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0002"));
  EXPECT_TRUE(contains(result.err, "a.cppm:1 and b.cppm:2"));
}

TEST_F(Modules, PrivateDependencysModuleServesOnlyItsUser) {
  add_library("[dependencies]\ninner = { path = '../inner' }",
              "export module b;\nimport c;\nexport inline int b() { return c(); }\n");
  project_.neighbour("inner", "[native]\nsources = ['c.cppm']");
  project_.write("../inner/c.cppm", "export module c;\nexport inline int c() { return 6; }\n");
  EXPECT_EQ(project_.run().out, "6\n");
  project_.write("main.cc", main_printing("import c;", "c()"));
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0003"));
  EXPECT_TRUE(contains(result.err, "c.cppm:1 provides it"));
}

TEST_F(Modules, CycleIsNamedWithEachImport) {
  interface("import b;");
  project_.write("b.cppm", "export module b;\n\nexport import a;\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0004"));
  EXPECT_TRUE(contains(result.err, "a.cppm:2 imports 'b'"));
  EXPECT_TRUE(contains(result.err, "b.cppm:3 imports 'a'"));
}

TEST_F(Modules, HeaderUnitIsRefusedByName) {
  project_.write("main.cc", "import <vector>;\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0006"));
  EXPECT_TRUE(contains(result.err, "main.cc:1"));
}

TEST_F(Modules, OldStandardIsNamedAsTheCause) {
  project_.manifest("[bin.app]\nsources = ['main.cc']");
  EXPECT_TRUE(contains(project_.build().err, "modules need C++20"));
}

TEST_F(Modules, OldHostCompilerIsRefusedOnlyIfModulesAreUsed) {
  project_.use_toolchain("host");
  project_.write("../old++", "#!/bin/sh\nexec c++ -U__GNUC__ -D__GNUC__=12 \"$@\"\n");
  std::filesystem::permissions(project_.path("../old++"), std::filesystem::perms::owner_all);
  project_.set_env("CXX", project_.path("../old++"));
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "MOD0005"));
  EXPECT_TRUE(contains(result.err, "gcc 14 or clang 17"));
  project_.manifest("[bin.app]\nsources = ['main.cc']\ncxxStd = 'c++20'");
  EXPECT_TRUE(contains(project_.build().err, "gcc 14 or clang 17"));
  project_.write("main.cc", main_printing("#ifdef MODULES\nimport a;\n#endif", "2"));
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(Modules, HostClangBuildsThem) {
  project_.use_toolchain("host");
  project_.set_env("CXX", need_program("clang++-19"));
  EXPECT_EQ(project_.run().out, "1\n");
  interface("export inline int a() { return 2; }");
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(Modules, InstallShipsInterfacesWithTheirPrivateHeaders) {
  project_.manifest("[native]\nsources = ['a.cppm']\nprivateInclude = ['private']\ndefines = ['OWN=2']");
  project_.write("a.cppm",
                 "module;\n#include <hidden.h>\nexport module a;\nexport int a() { return OWN; }\n");
  project_.write("private/hidden.h", "");
  project_.write("private/unused.h", "");
  ASSERT_EQ(project_.start("install", {"--prefix", project_.path("../prefix")}).wait().status, 0);
  EXPECT_TRUE(project_.has("../prefix/share/app/modules/private/hidden.h"));
  EXPECT_FALSE(project_.has("../prefix/share/app/modules/private/unused.h"));
  const std::string config = project_.read("../prefix/lib/cmake/app/appConfig.cmake");
  EXPECT_TRUE(contains(config, "FILES \"${_tenon_prefix}/share/app/modules/a.cppm\""));
  EXPECT_TRUE(contains(config, "OWN=2"));
}

}  // namespace
}  // namespace tenon::test
