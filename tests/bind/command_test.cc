// tenon-bind as a build sees it: what it reads, what it writes, and how it fails.

#include "bind/workspace.h"

namespace tenon::test {
namespace {

TEST(BindCommand, HeaderThatDoesNotCompileGivesTheCompilersWords) {
  const Workspace work{"int fine(void);\nmystery broken(void);\n"};
  const Result result = work.try_bind({});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "api.h:2:1: error: unknown type name 'mystery'\nerror[BLD0005]: "));
  EXPECT_FALSE(std::filesystem::exists(work.path() / "api.lyr"));
}

TEST(BindCommand, MissingIncludeOrHeaderIsAnError) {
  const Workspace work{"#include \"absent.h\"\n"};
  EXPECT_TRUE(contains(work.try_bind({}).err, "'absent.h' file not found"));
  EXPECT_TRUE(contains(work.try_bind({.header = "other.h"}).err, "error[BLD0005]: cannot read"));
}

TEST(BindCommand, WarningsDoNotStopIt) {
  const Workspace work{"#pragma once\n#warning old\nstatic int unused(void) { return 1; }\n#define ONE 1\n"};
  EXPECT_TRUE(contains(work.bind({.flags = {"-Wall", "-Werror"}}), "pub let ONE: int32 = 1;"));
}

TEST(BindCommand, WrongUsageIsNamed) {
  const Workspace work{""};
  EXPECT_TRUE(contains(work.try_bind({.lang = "cobol"}).err, "error[CLI0001]"));
  EXPECT_TRUE(contains(work.try_bind({.options = {"--shown", "no-equals"}}).err, "error[CLI0001]"));
  EXPECT_TRUE(contains(run({bind_program()}).err, "--libclang is missing"));
  EXPECT_TRUE(contains(work.try_bind({.options = {"--libclang", "./absent.so"}}).err, "error[ENV0002]"));
}

TEST(BindCommand, IncludesAndDefinesAreThePackages) {
  const Workspace work{"#include <inner.h>\nSCALAR outer(void);\n"};
  work.write("include/inner.h", "int inner(void);\n");
  const std::string module = work.bind({.flags = {"-Iinclude", "-DSCALAR=double", "-DLEVEL=3"}});
  EXPECT_TRUE(contains(module, "fn inner(): int32;"));
  EXPECT_TRUE(contains(module, "fn outer(): float;"));
  EXPECT_TRUE(lacks(module, "LEVEL"));
}

TEST(BindCommand, HeadersMayIncludeEachOther) {
  const Workspace work{"#ifndef API\n#define API\n#define EARLY 1\n#include \"b.h\"\n#define LATE 2\n#endif"};
  work.write("b.h", "#include \"api.h\"\n");
  EXPECT_TRUE(contains(work.bind({}), "pub let EARLY: int32 = 1;\npub let LATE: int32 = 2;\n"));
}

TEST(BindCommand, SystemDeclarationsAppearOnlyWhereNeeded) {
  const Workspace work{R"(#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
div_t split(int64_t value, size_t parts, FILE* log);
)"};
  const std::string module = work.bind({});
  EXPECT_TRUE(contains(module, "pub struct div_t {"));
  EXPECT_TRUE(contains(module, "fn split(value: int64, parts: uint, log: ?Ptr<void>): div_t;"));
  for (const char* other : {"ldiv_t", "printf", "EOF", "FILE", "Left out"}) EXPECT_TRUE(lacks(module, other));
}

TEST(BindCommand, SymbolsAreListedWithTheirPlaces) {
  const Workspace work{R"(int plain(void);
extern int count;
static int hidden(void);
int renamed(void);
int renamed(void) __asm__(PREFIX "real");
)"};
  const std::string expected = "plain\tapi.h\t1\t5\ncount\tapi.h\t2\t12\nreal\tapi.h\t4\t5\n";
  work.bind({.lang = "d", .flags = {"-DPREFIX="}});
  EXPECT_EQ(work.read("symbols.txt"), expected);
  work.bind({.lang = "d", .target = macos, .flags = {"-DPREFIX=\"_\""}});
  EXPECT_EQ(work.read("symbols.txt"), expected);
  work.bind({.lang = "lyric", .flags = {"-DPREFIX="}});
  EXPECT_TRUE(lacks(work.read("symbols.txt"), "count"));
}

TEST(BindCommand, PlacesAreShownAsAsked) {
  const Workspace work;
  work.write("out/src/pkg/tree/api.h", "int f(void);\n#define SQUARE(x) x * x\n");
  const std::string module =
      work.bind({.header = "out/src/pkg/tree/api.h",
                 .options = {"--shown", "out/src/pkg/tree/=@tree/", "--shown", "out/=x/"}});
  EXPECT_TRUE(contains(module, "// - SQUARE (@tree/api.h:2): "));
  EXPECT_TRUE(lacks(module, "out/"));
  EXPECT_EQ(work.read("symbols.txt"), "f\tout/src/pkg/tree/api.h\t1\t5\n");
}

TEST(BindCommand, ModuleIsTheSameInEveryFolder) {
  const std::string header = bind_testdata("geo.h");
  const Workspace one{header};
  const Workspace other{header};
  for (const char* lang : all_languages) {
    EXPECT_EQ(one.bind({.lang = lang}), other.bind({.lang = lang, .header = other.path() / "api.h"}));
  }
}

TEST(BindCommand, LibraryIsNamedAsTheTargetNamesIt) {
  const Workspace work{""};
  EXPECT_TRUE(contains(work.bind({.lang = "tape", .library = "z"}), "@link(\"libz.so\");"));
  EXPECT_TRUE(contains(work.bind({.lang = "tape", .target = windows, .library = "z"}), "\"z.dll\""));
  EXPECT_TRUE(contains(work.bind({.lang = "tape", .target = macos, .library = "z"}), "\"libz.dylib\""));
  EXPECT_TRUE(contains(work.bind({.lang = "tape", .library = "libc.so.6"}), "\"libc.so.6\""));
  EXPECT_TRUE(contains(work.bind({.lang = "tape", .library = "lua5.4"}), "\"liblua5.4.so\""));
}

TEST(BindCommand, PathStaysInItsComment) {
  const Workspace work;
  const std::string header = "coding: x\nstop \"\xff\u2028 {$error} .h";
  work.write(header, "#define TWICE(x) 2 * x\n");
  for (const char* lang : all_languages)
    EXPECT_TRUE(lacks(work.bind({.lang = lang, .header = header}), "\nstop"));
  work.run_python("import api");
  work.run_d("import api; extern (C) int main() { return 0; }");
  work.run_pascal("uses api; begin end.");
}

}  // namespace
}  // namespace tenon::test
