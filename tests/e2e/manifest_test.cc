// What the keys of a manifest mean, and what a mistake in one is told.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

// Builds with `tables` as the manifest. The error must show the line that holds `culprit`. Returns its text.
std::string expect_mistake(const std::string& tables, const std::string& code, const std::string& culprit) {
  SCOPED_TRACE(tables);
  Project project;
  project.write("../outside/x.c", "int x;\n");
  project.manifest(tables);
  const Result result = project.build();
  EXPECT_TRUE(refused(result, code));
  EXPECT_TRUE(contains(result.err, project.place_of(culprit)));
  EXPECT_TRUE(contains(result.err, line_with(tables, culprit)));
  return result.err;
}

TEST(Mistake, BadSyntaxIsShownInItsLine) {
  expect_mistake("[bin.app]\nsources = [main.c]", "PKG0001", "sources");
  expect_mistake("[bin.app]\nsources = ['main.c']\nsources = ['again.c']", "PKG0001", "again.c");
}

TEST(Mistake, UnknownKeyOrTableGetsTheNearestOne) {
  EXPECT_TRUE(contains(expect_mistake("[bin.app]\nsoruces = ['main.c']", "PKG0003", "soruces"), "sources"));
  EXPECT_TRUE(contains(expect_mistake("[dependancies]", "PKG0003", "dependancies"), "dependencies"));
  EXPECT_TRUE(contains(expect_mistake("[native.linx]\nlibs = ['m']", "PKG0003", "linx"), "linux"));
}

TEST(Mistake, UnknownKeyIsFoundInALayerForAnotherSystemToo) {
  expect_mistake("[bin.app]\nsources = ['main.c']\n[bin.app.windows]\nlbis = ['gdi32']", "PKG0003", "lbis");
}

TEST(Mistake, KeyOfTestsIsRefusedElsewhere) {
  expect_mistake("[bin.app]\nsources = ['main.c']\ntimeout = 5", "PKG0003", "timeout");
}

TEST(Mistake, WrongTypeIsShownInItsLine) {
  expect_mistake("[bin.app]\nsources = 'main.c'", "PKG0002", "sources");
  expect_mistake("[bin.app]\nsources = ['main.c']\ndefines = [7]", "PKG0002", "defines");
  expect_mistake("[test.unit]\nsources = ['main.c']\nsandbox = 1", "PKG0002", "sandbox");
  expect_mistake("[profile.fast]\ninherits = 'release'\nopt = 9", "PKG0002", "opt");
}

TEST(Mistake, PatternThatMatchesNothingIsPointedAt) {
  const std::string error = expect_mistake("[bin.app]\nsources = ['*.c', 'tset/*.c']", "PKG0002", "tset");
  EXPECT_TRUE(contains(error, "tenon.toml:4:19"));
  expect_mistake("[bin.app]\nsources = ['absent.c']", "PKG0002", "absent.c");
}

TEST(Mistake, PathThatLeavesThePackageIsRefused) {
  expect_mistake("[bin.app]\nsources = ['main.c', '../outside/x.c']", "PKG0002", "outside");
  expect_mistake("[bin.app]\nsources = ['main.c', 'sub/../../outside/*.c']", "PKG0002", "outside");
  expect_mistake("[bin.app]\nsources = ['main.c']\ninclude = ['../outside']", "PKG0002", "outside");
  expect_mistake("[bin.app]\nsources = ['main.c']\ninclude = ['/usr/include']", "PKG0002", "/usr");
}

TEST(Mistake, UnknownTreeIsRefused) {
  expect_mistake("[bin.app]\nsources = ['@nowhere/x.c']", "PKG0002", "@nowhere");
}

TEST(Mistake, SourceInNoKnownLanguageIsRefused) {
  expect_mistake("[bin.app]\nsources = ['main.c', 'tenon.toml']", "PKG0002", "sources");
}

TEST(Mistake, DependencyWithoutAManifestIsRefused) {
  expect_mistake("[dependencies]\nlib = { path = '../outside' }", "PKG0004", "outside");
}

TEST(Mistake, PackageNeedsAName) {
  Project project;
  project.write("tenon.toml", "[package]\nversion = '1.0'\n");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, "name"));
}

TEST(Mistake, ProfilesThatInheritInACircleAreRefused) {
  Project project;
  project.extend_manifest("[profile.a]\ninherits = 'b'\n[profile.b]\ninherits = 'a'");
  EXPECT_TRUE(refused(project.build({"--profile", "a"}), "PKG0002"));
}

TEST(Mistake, KeyOfAHundredThousandPartsIsAnErrorNotACrash) {
  Project project;
  std::string key = "a";
  for (int part = 0; part < 100'000; ++part) {
    key += ".a";
  }
  project.manifest(key + " = 1");
  const Result result = project.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "error[PKG"));
}

TEST(Mistake, IsADiagnosticWithASpanUnderJson) {
  Project project;
  project.manifest("[bin.app]\n  soruces = ['main.c']");
  const Report report = project.build_report({}, 1);
  const Record diagnostic = report.only("diagnostic");
  EXPECT_EQ(diagnostic["code"], "PKG0003");
  EXPECT_EQ(diagnostic["severity"], "error");
  EXPECT_TRUE(contains(diagnostic["message"], "soruces"));
  EXPECT_EQ(diagnostic["span/file"], "tenon.toml");
  EXPECT_EQ(diagnostic["span/line"], "4");
  EXPECT_EQ(diagnostic["span/column"], "3");
  EXPECT_EQ(report.only("summary")["errors"], "1");
}

TEST(Sources, GlobsMatchWithinAndAcrossFoldersLessWhatIsExcluded) {
  Project project;
  project.manifest(R"(
[bin.app]
sources = ["main.c", "*.c", "one/?.c", "all/**/*.c"]
exclude = ["all/**/skip*.c"])");
  for (const char* name : {"one/a.c", "one/ab.c", "one/sub/b.c", "all/c.c", "all/x/y/d.c", "all/x/skip1.c"}) {
    project.write(name, "typedef int unused;\n");
  }
  EXPECT_EQ(project.build_report().ran("compile"), (Words{"all/c.c", "all/x/y/d.c", "main.c", "one/a.c"}));
}

TEST(Sources, GlobsSkipWhatIsNotPartOfThePackage) {
  Project project;
  project.manifest("exclude = ['assets/**']\n[bin.app]\nsources = ['**/*.c']");
  project.write("nested/tenon.toml", "[package]\nname = 'nested'\n");
  ASSERT_EQ(project.tenon({"fetch"}).status, 0);  // which takes out/
  for (const char* name : {".hidden.c", ".git/a.c", "out/b.c", "nested/c.c", "assets/d.c"}) {
    project.write(name, "#error not of this package\n");
  }
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
}

TEST(Sources, GlobEndsDespiteALinkToItsOwnFolder) {
  Project project;
  project.manifest("[bin.app]\nsources = ['**/*.c']");
  std::filesystem::create_directory_symlink(".", project.path("again"));
  EXPECT_EQ(project.build_report().ran("compile"), Words{"main.c"});
}

TEST(Sources, NewFileUnderAGlobIsBuilt) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  project.write("added.c", "int added;\n");
  EXPECT_EQ(project.build_report().ran("compile"), Words{"added.c"});
}

TEST(Layers, ThoseOfThisTargetAddUpAndOthersAreIgnored) {
  Project project;
  project.extend_manifest(R"(
defines = ["BASE=1"]
unix.defines = ["UNIX=2"]
linux.defines = ["LINUX=4"]
x86_64.defines = ["ARCH=8"]
x86_64-linux-gnu.defines = ["TRIPLE=16"]
windows.sources = ["absent/*.c"]
aarch64.flags = ["--not-an-option"])");
  project.write("value.h", "#define VALUE (BASE + UNIX + LINUX + ARCH + TRIPLE)\n");
  EXPECT_EQ(project.run().out, "31\n");
}

TEST(Layers, MoreSpecificOneHasTheLastWord) {
  Project project;
  project.extend_manifest("x86_64.cStd = 'c11'\nlinux.cStd = 'c99'\ncStd = 'c17'");
  project.write("value.h", "#define VALUE (int)__STDC_VERSION__\n");
  EXPECT_EQ(project.run().out, "201112\n");
}

TEST(Flags, ThoseUnderFilesReachOnlyTheSourcesThatMatch) {
  Project project;
  project.extend_manifest("files = [{ match = 'fast*.c', flags = ['-O2'], defines = ['TUNED'] }]");
  project.write("fast.c",
                "#if !defined __OPTIMIZE__ || !defined TUNED\n#error not tuned\n#endif\nint fast;\n");
  project.write("plain.c", "#if defined __OPTIMIZE__ || defined TUNED\n#error tuned\n#endif\nint plain;\n");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Flags, DefineArrivesWholeWithItsSpacesAndQuotes) {
  Project project;
  project.extend_manifest(R"(defines = ['TEXT="a  b; $HOME"'])");
  project.write("main.c", "#include <stdio.h>\nint main(void) { return puts(TEXT) < 0; }\n");
  EXPECT_EQ(project.run().out, "a  b; $HOME\n");
}

// Prints 1 when optimised, + 2 without assertions, + 4 with fast mathematics.
constexpr const char* profile_header = R"(
enum {
  VALUE = 0
#ifdef __OPTIMIZE__
  + 1
#endif
#ifdef NDEBUG
  + 2
#endif
#ifdef __FAST_MATH__
  + 4
#endif
};
)";

TEST(Profiles, DebugAndReleaseLieSideBySide) {
  Project project;
  project.write("value.h", profile_header);
  EXPECT_EQ(project.run().out, "0\n");
  EXPECT_EQ(project.run({"--release"}).out, "3\n");
  EXPECT_EQ(project.execute({project.output("app", "debug")}).out, "0\n");
  EXPECT_EQ(project.execute({project.output("app", "release")}).out, "3\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(Profiles, UsersOwnInheritsAndAdds) {
  Project project;
  project.write("value.h", profile_header);
  project.extend_manifest("[profile.fast]\ninherits = 'release'\nfastMath = true\ndebugInfo = false");
  EXPECT_EQ(project.run({"--profile", "fast"}).out, "7\n");
  EXPECT_TRUE(lacks(read_file(project.output("app", "fast")), ".debug_info"));
  ASSERT_EQ(project.build({"--release"}).status, 0);
  EXPECT_TRUE(static_cast<bool>(contains(read_file(project.output("app", "release")), ".debug_info")));
}

TEST(Profiles, BuiltInOneCanBeAdjusted) {
  Project project;
  project.write("value.h", profile_header);
  project.extend_manifest("[profile.debug]\nopt = 1\ndefines = ['NDEBUG']");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST(Profiles, DenyWarningsMakesAWarningAnError) {
  Project project;
  project.write("value.h", "#warning mend me\n#define VALUE 1\n");
  project.extend_manifest("[profile.strict]\ninherits = 'debug'\ndenyWarnings = true");
  EXPECT_EQ(project.build().status, 0);
  EXPECT_TRUE(failed_with(project.build({"--profile", "strict"}), "BLD0001"));
}

// The program prints VALUE from @gen/value.h, which the test describes.
void generate_the_header(const Project& project, const std::string& keys) {
  std::filesystem::remove(project.path("value.h"));
  project.manifest("[bin.app]\nsources = ['main.c']\ninclude = ['@gen']\n[generate.'value.h']\n" + keys);
}

TEST(Generate, CopiesItsSourceAndFollowsEditsToIt) {
  Project project;
  generate_the_header(project, "from = 'value.h.in'");
  project.write("value.h.in", "#define VALUE 4\n");
  EXPECT_EQ(project.run().out, "4\n");
  project.write("value.h.in", "#define VALUE 5\n");
  EXPECT_EQ(project.run().out, "5\n");
}

TEST(Generate, FillsNamesAndCmakedefinesFromVars) {
  Project project;
  generate_the_header(project, R"(from = "value.h.in"
vars = { SUM = "40 + 2", ON = true, OFF = false, ONE = true, ZERO = false, SIZE = 8, NAME = "abc" })");
  project.write("value.h.in", R"(#define VALUE (@SUM@)
#cmakedefine ON
#cmakedefine OFF
#cmakedefine01 ONE
#cmakedefine01 ZERO
#define SIZE ${SIZE}
#cmakedefine NAME "@NAME@"
#if !defined ON || defined OFF
#error wrong switches
#endif
_Static_assert(ONE == 1 && ZERO == 0 && SIZE == 8 && sizeof NAME == 4, "wrong values");
)");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(Generate, NameThatVarsLacksIsAnError) {
  Project project;
  generate_the_header(project, "from = 'value.h.in'\nvars = { KNOWN = 1 }");
  project.write("value.h.in", "#define VALUE @FORGOTTEN@\n");
  const Result result = project.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(line_with(result.err, "error["), "FORGOTTEN"));
}

TEST(Generate, WritesDefinesAsC) {
  Project project;
  generate_the_header(project,
                      R"(defines = { TEXT = "say \"a\\b\"\n", NUMBER = -3, ON = true, OFF = false })");
  project.write("main.c", R"(#include <stdio.h>
#include "value.h"
#ifdef OFF
#error false must stay undefined
#endif
int main(void) { return printf("%s%d %d\n", TEXT, NUMBER, ON) < 0; }
)");
  EXPECT_EQ(project.run().out, "say \"a\\b\"\n-3 1\n");
}

TEST(Generate, LayersLikeTheOtherTables) {
  Project project;
  generate_the_header(project,
                      "defines = { BASE = 1, VALUE = 2 }\nlinux.defines = { VALUE = 30 }\n"
                      "windows.defines = { VALUE = 400 }");
  project.write("main.c", program_printing("BASE + VALUE", "#include \"value.h\""));
  EXPECT_EQ(project.run().out, "31\n");
}

TEST(Generate, MakesSourcesToo) {
  Project project;
  project.manifest("[generate.'made.c']\nfrom = 'made.in'\n[bin.app]\nsources = ['@gen/made.c']");
  project.write("made.in", program_printing("6"));
  EXPECT_EQ(project.run().out, "6\n");
}

TEST(Generate, FileThatIsNoLongerDeclaredIsGone) {
  Project project;
  generate_the_header(project, "defines = { VALUE = 2 }");
  EXPECT_EQ(project.run().out, "2\n");
  project.manifest(
      "[bin.app]\nsources = ['main.c']\ninclude = ['@gen']\n[generate.'other.h']\ndefines = { A = 1 }");
  EXPECT_TRUE(failed_with(project.build(), "BLD0001"));
}

TEST(Generate, NameThatLeavesTheTreeIsRefused) {
  expect_mistake("[generate.'../escaped.h']\ndefines = { A = 1 }", "PKG0002", "escaped.h");
}

}  // namespace
}  // namespace tenon::test
