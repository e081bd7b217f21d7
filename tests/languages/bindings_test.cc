// `bindings` in a manifest, `tenon bindgen`, and the check that what is bound exists.

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "languages/packages.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

void make_library(const Project& project, const std::string& language = "lyric") {
  write_geo(project);
  project.manifest(geo_table(language));
}

std::string module(const Project& project, const std::string& file, const std::string& target = x86_linux) {
  return project.read(Path{"out/debug"} / target / "bindings" / file);
}

class Bindings : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Bindings, setups(), parameter_name);

TEST_P(Bindings, RunAgainOnlyWhenWhatTheyReadChanges) {
  Project project;
  use_setup(project, GetParam());
  make_library(project);
  project.write("include/limit.h", "#define LIMIT (BASE + 1)\n");
  project.extend_manifest(R"(defines = ["BASE=10"])");
  edit(project, "include/geo.h", "#define", "#include \"limit.h\"\n#define");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(contains(module(project, "geo.lyr"), "LIMIT: int32 = 11;"));

  project.write("include/unread.h", "#define UNREAD " + unique_word() + "\n");
  edit(project, "src/geo.c", "return", "return 1 +");
  const Report unrelated = project.build_report();
  EXPECT_EQ(unrelated.ran("bind"), Words{});
  EXPECT_EQ(unrelated.cached("bind"), Words{});

  project.write("include/limit.h", "// " + unique_word() + "\n#define LIMIT (BASE + 2)\n");
  EXPECT_EQ(project.build_report().ran("bind"), Words{"geo.lyr from include/geo.h"});
  EXPECT_TRUE(contains(module(project, "geo.lyr"), "LIMIT: int32 = 12;"));

  edit(project, "tenon.toml", "BASE=10", "BASE=20");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(contains(module(project, "geo.lyr"), "LIMIT: int32 = 22;"));
}

TEST_P(Bindings, PythonCallsThePackagesSharedLibrary) {
  Project project;
  use_setup(project, GetParam());
  make_library(project, "python");
  ASSERT_EQ(project.build({"--lib", "--shared"}).status, 0);
  EXPECT_EQ(run_python(project, {"-c", "import geo; print(geo.geo_dot(geo.Pt(1, 2), geo.Pt(3, 4)))"}).out,
            "11\n");
}

TEST_P(Bindings, EachFunctionThatNothingDefinesIsAWarningAtItsLine) {
  Project project;
  use_setup(project, GetParam());
  make_library(project);
  project.write("include/geo.h", project.read("include/geo.h") + "int first(void);\nint second(void);\n");
  for (const char* build : {"first build", "second build"}) {
    Words seen;
    for (const Record& said : project.build_report().all("diagnostic")) {
      seen.push_back(said["severity"] + " " + said["code"] + " " + said["span/file"] + ":" +
                     said["span/line"]);
    }
    EXPECT_EQ(seen, (Words{"warning LNK0001 include/geo.h:4", "warning LNK0001 include/geo.h:5"})) << build;
  }
  EXPECT_TRUE(project.build_report({"--skip-link-check"}).all("diagnostic").empty());

  project.write("src/first.c", "int first(void) { return 1; }\n");
  EXPECT_TRUE(contains(project.build_report().only("diagnostic")["message"], "'second'"));
}

TEST(Binding, EachLanguageGetsItsFileAndLyricIsTheDefault) {
  Project project;
  write_geo(project);
  std::string list = R"({ header = "include/geo.h", module = "geo" })";
  for (const char* language : {"d", "pascal", "xtlang", "tape", "python"}) {
    list += std::string{R"(, { header = "include/geo.h", module = "geo", lang = ")"} + language + "\" }";
  }
  project.manifest("[native]\nbindings = [" + list + "]");
  ASSERT_EQ(project.build({"--release", "--skip-link-check"}).status, 0);
  for (const char* file : {"geo.lyr", "geo.d", "geo.pas", "geo.xtm", "geo.tape", "geo.py"}) {
    EXPECT_TRUE(contains(read_file(project.output("bindings", "release") / file), "geo_dot")) << file;
  }
}

TEST(Binding, NewHeaderEarlierOnThePathIsSeen) {
  need_zig();
  Project project;
  project.manifest(R"([native]
include = ["first", "second"]
bindings = [{ header = "api.h", module = "api" }])");
  project.write("api.h", "#include <limit.h>\n");
  project.write("first/other.h", "");
  project.write("second/limit.h", "#define LIMIT 1\n");
  ASSERT_EQ(project.build().status, 0);
  project.write("first/limit.h", "#define LIMIT 2\n");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(contains(module(project, "api.lyr"), "LIMIT: int32 = 2;"));
}

TEST(Binding, LongAndCharFollowTheTargetWithOneCache) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[native]\nbindings = [{ header = \"wide.h\", module = \"wide\" }]");
  project.write("wide.h", "long f(long x);\nchar g(void);\nstruct Pair { long a, b; };\n");
  for (const char* target : {x86_linux, windows, arm_linux}) {
    ASSERT_EQ(project.build({"--skip-link-check", "--target", target}).status, 0);
  }
  EXPECT_TRUE(contains(module(project, "wide.lyr"), "f(x: int): int;"));
  EXPECT_TRUE(contains(module(project, "wide.lyr"), "b: int,"));
  EXPECT_TRUE(contains(module(project, "wide.lyr"), "g(): int8;"));
  EXPECT_TRUE(contains(module(project, "wide.lyr", windows), "f(x: int32): int32;"));
  EXPECT_TRUE(contains(module(project, "wide.lyr", windows), "b: int32,"));
  EXPECT_TRUE(contains(module(project, "wide.lyr", arm_linux), "g(): uint8;"));
}

TEST(Binding, PlainBuildKeepsWhatPythonLoadsUpToDate) {
  Project project;
  make_library(project, "python");
  ASSERT_EQ(project.build({"--lib", "--shared"}).status, 0);
  edit(project, "src/geo.c", "return", "return 100 +");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(run_python(project, {"-c", "import geo; print(geo.geo_dot(geo.Pt(1, 2), geo.Pt(3, 4)))"}).out,
            "111\n");
}

TEST(Binding, RenamedModuleLeavesNoOldFile) {
  Project project;
  make_library(project);
  ASSERT_EQ(project.build().status, 0);
  edit(project, "tenon.toml", R"(module = "geo")", R"(module = "plane")");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(files_below(project.output("bindings")), std::vector{project.output("bindings/plane.lyr")});
}

TEST(Binding, HeaderThatDoesNotCompileIsRefusedOnceInTheCompilersWords) {
  Project project;
  make_library(project);
  project.write("include/geo.h", "int geo_dot(mystery a);\n");
  project.write("src/geo.c", "int unrelated;\n");
  for (const Result& result : {project.build(), project.tenon({"bindgen", "include/geo.h"})}) {
    EXPECT_TRUE(refused(result, "BLD0005"));
    EXPECT_TRUE(contains(result.err, "include/geo.h:1:13: error: unknown type name 'mystery'"));
    EXPECT_EQ(result.err.find("error[BLD0005]"), result.err.rfind("error[BLD0005]"));
    EXPECT_EQ(result.out, "");
  }
}

TEST(Binding, ModuleThatIsAlsoASourceIsRefused) {
  Project project;
  make_library(project);
  project.write("src/geo.lyr", "");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "RES0016"));
  EXPECT_TRUE(contains(result.err, "src/geo.lyr"));
  EXPECT_TRUE(contains(result.err, project.place_of("bindings")));
}

TEST(Binding, TwoPackagesCannotGiveOneModule) {
  Project project;
  make_library(project);
  project.extend_manifest("[dependencies]\nother = { path = \"../other\" }");
  project.neighbour("other", geo_table("lyric"));
  write_geo(project, "../other");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "RES0016"));
  EXPECT_TRUE(contains(result.err, "two bindings give the module 'geo.lyr'"));
}

TEST(Binding, TextOfAHeaderStaysText) {
  Project project;
  make_library(project, "python");
  project.write("include/geo.h", project.read("include/geo.h") + R"(#define WORDS "\"\nprint(1) # '''\\")");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(run_python(project, {"-c", "import geo; print(geo.WORDS.decode())"}).out,
            "\"\nprint(1) # '''\\\n");
}

TEST(LinkCheck, TakesTheLibrariesOfTheLinkIntoAccount) {
  Project project;
  make_library(project);
  project.write("include/geo.h", project.read("include/geo.h") + "const char* zlibVersion(void);\n");
  EXPECT_TRUE(contains(project.build_report().only("diagnostic")["message"], "'zlibVersion'"));
  project.extend_manifest(R"(libs = ["z"])");
  EXPECT_TRUE(project.build_report().all("diagnostic").empty());
}

TEST(LinkCheck, PassesOverAModuleThatLoadsAnotherLibrary) {
  need_zig();
  Project project;
  project.manifest(R"([native]
bindings = [{ header = "z.h", module = "z", lang = "python", library = "z" }])");
  project.write("z.h", "unsigned long compressBound(unsigned long size);\n");
  EXPECT_TRUE(project.build_report().all("diagnostic").empty());
  EXPECT_EQ(run_python(project, {"-c", "import z; print(z.compressBound(100) > 100)"}).out, "True\n");
}

TEST(LinkCheck, WorksForAnotherTarget) {
  Project project;
  project.use_toolchain("zig");
  make_library(project);
  project.write("include/geo.h", project.read("include/geo.h") + "int absent(void);\n");
  for (const char* target : {arm_linux, windows, wasi}) {
    EXPECT_EQ(project.build_report({"--target", target}).only("diagnostic")["span/line"], "4") << target;
  }
}

TEST(LinkCheck, WarnsOnceInAnInstall) {
  Project project;
  make_library(project);
  project.write("include/geo.h", project.read("include/geo.h") + "int absent(void);\n");
  project.extend_manifest("[bin.app]\nsources = [\"main.c\"]");
  const Result result = project.start("install", {"--prefix", project.path("../prefix"), "--json"}).wait();
  EXPECT_EQ(Report{result}.all("diagnostic").size(), 1);
}

TEST(Bindgen, PrintsWhatABuildWrites) {
  Project project;
  make_library(project, "python");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(project.tenon({"bindgen", "include/geo.h", "--lang", "python"}).out, module(project, "geo.py"));
  EXPECT_EQ(project.tenon({"bindgen", "-C", "include", "geo.h", "--lang", "python"}).out,
            module(project, "geo.py"));
}

TEST(Bindgen, ReadsATreesHeaderWithThePackagesDefinesForATarget) {
  need_zig();
  Project project;
  project.manifest(R"([native.vendor]
wide = { path = "../wide" }
[native]
include = ["@wide"]
[native.windows]
defines = ["NUMBER=long"])");
  project.write("../wide/wide.h", "#include <stdio.h>\nNUMBER size_of(FILE* file);\n");
  const std::string text = project.tenon({"bindgen", "@wide/wide.h", "--target", windows}).out;
  EXPECT_TRUE(contains(text, "size_of(file: ?Ptr<void>): int32;"));
  EXPECT_TRUE(lacks(text, "fopen"));
}

TEST(Bindgen, TakesTheNamesOfTheModuleAndTheLibrary) {
  Project project;
  make_library(project);
  const Report report{project.tenon(
      {"bindgen", "include/geo.h", "--lang", "xtlang", "--module", "plane", "--library", "flat", "--json"})};
  EXPECT_TRUE(contains(report.only("module")["text"], R"((bind-dylib plane "libflat.so"))"));
}

TEST(Bindgen, RefusesWhatItCannotUse) {
  Project project;
  make_library(project);
  EXPECT_TRUE(refused(project.tenon({"bindgen", "absent.h"}), "PKG0002"));
  EXPECT_TRUE(refused(project.tenon({"bindgen", "@absent/a.h"}), "PKG0002"));
  EXPECT_TRUE(refused(project.tenon({"bindgen", "include/geo.h", "--module", "../geo"}), "PKG0002"));
  EXPECT_TRUE(refused(project.tenon({"bindgen", "include/geo.h", "--lang", "cobol"}), "CLI0001", 2));
}

}  // namespace
}  // namespace tenon::test
