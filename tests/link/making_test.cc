// Libraries for others to link, and plugins for a program to load.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "link/tools.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

// A library of three functions, two of which `exports` may pick.
void write_library(const Project& project, const std::string& keys = "") {
  project.manifest("[native]\nsources = ['lib.c']\n" + keys);
  project.write("lib.c", R"(int helper(void) { return 20; }
int tens(void) { return 2 * helper(); }
int inner_ones(void) { return 2; }
)");
}

constexpr const char* two_exports = "exports = ['tens', { symbol = 'inner_ones', as = 'ones' }]\n";

std::string program_adding_exports() {
  return program_printing("tens() + ones()", "int tens(void), ones(void);");
}

// Links main.c with plain `cc` against a shared library in out/, and returns what it prints.
std::string run_against_shared_library(Project& project) {
  const std::string folder = project.output().parent_path();
  must(link_with_cc(project, "../user",
                    {"main.c", "-I" + folder + "/include", "-L" + folder, "-lapp", "-Wl,-rpath," + folder}));
  return printed(project.execute({project.path("../user")}));
}

class Making : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_toolchain(GetParam()); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, Making, testing::Values("host", "zig"), parameter_name);

TEST_P(Making, OneArchiveHoldsEveryPackageAndPrebuiltArchive) {
  // All three have a member of one name.
  project_.neighbour("dep", "[native]\nsources = ['member3.c']\narchives = ['libbase.a']\nlibs = ['m']");
  project_.write("../dep/member3.c",
                 "#include <math.h>\nint base(void);\nint root(void) { return cbrt(base()) + .5; }\n");
  make_archive(project_, "../dep/libbase.a", {"int base(void) { return 64000; }"});
  project_.manifest("[native]\nsources = ['member3.c']\n[dependencies]\ndep = { path = '../dep' }");
  project_.write("member3.c", "int root(void);\nint answer(void) { return root() + 2; }\n");
  project_.write("main.c", program_printing("answer()", "int answer(void);"));

  const Record artifact = project_.build_report({"--lib"}).only("artifact");
  EXPECT_EQ(artifact["kind"], "library");
  EXPECT_EQ(artifact["name"], "app");
  EXPECT_EQ(artifact["path"], project_.output("libapp.a"));
  project_.remove("../dep");
  must(link_with_cc(project_, "../user", {"main.c", artifact["path"]}, link_args(artifact)));
  EXPECT_EQ(project_.execute({project_.path("../user")}).out, "42\n");
}

TEST_P(Making, ThinArchiveCannotGoIntoAStaticLibrary) {
  write_library(project_, "archives = ['libthin.a']");
  must(project_.execute({"cc", "-c", "lib.c", "-o", "member.o"}));
  must(project_.execute({"ar", "qcsT", "libthin.a", "member.o"}));
  const Result result = project_.build({"--lib"});
  EXPECT_TRUE(refused(result, "LNK0004"));
  EXPECT_TRUE(contains(result.err, "libthin.a' is a thin archive"));
}

TEST_P(Making, CProgramLinksACxxArchiveWithTheWordsGiven) {
  write_throwing_library(project_);
  const Record artifact = project_.build_report({"--lib"}).only("artifact");
  must(link_with_cc(project_, "../user", {"main.c", "-I", project_.output("include"), artifact["path"]},
                    link_args(artifact)));
  EXPECT_EQ(project_.execute({project_.path("../user")}).out, "42\n");
}

TEST_P(Making, NoteAndJsonOfALaterBuildGiveTheSameWords) {
  write_library(project_, "libs = ['m']\n[native.linux]\ndylibs = ['vendor/libx.so']");
  make_shared_library(project_, "vendor/libx.so", "libx.so", "int x(void) { return 1; }");
  const std::string note = line_with(project_.build({"--lib"}).err, "note: link ");
  EXPECT_TRUE(contains(note, "out/debug/x86_64-linux-gnu/libapp.a with "));
  EXPECT_TRUE(contains(note, "out/debug/x86_64-linux-gnu/libx.so"));
  EXPECT_TRUE(contains(note, " -lm"));
  EXPECT_TRUE(project_.has(project_.output("libx.so")));

  const std::string words =
      testing::PrintToString(link_args(project_.build_report({"--lib"}).only("artifact")));
  EXPECT_TRUE(contains(words, "out/debug/x86_64-linux-gnu/libx.so"));
  EXPECT_TRUE(contains(words, "\"-lm\""));
}

TEST_P(Making, CProgramLinksACxxSharedLibraryAndNothingElse) {
  write_throwing_library(project_);
  const Record artifact = project_.build_report({"--lib", "--shared"}).only("artifact");
  EXPECT_EQ(artifact["kind"], "shared-library");
  EXPECT_EQ(artifact["path"], project_.output("libapp.so"));
  EXPECT_EQ(run_against_shared_library(project_), "42\n");
}

TEST_P(Making, ExportTableHoldsOnlyTheNamesListedWithTheirRenames) {
  write_library(project_, two_exports);
  must(project_.build({"--lib", "--shared"}));
  EXPECT_EQ(exported_by(project_, project_.output("libapp.so")), (Words{"ones", "tens"}));
  project_.write("main.c", program_adding_exports());
  EXPECT_EQ(run_against_shared_library(project_), "42\n");
}

TEST_P(Making, ExportThatNothingDefinesIsRefusedAtItsLine) {
  write_library(project_, "exports = ['tens', 'tnes']");
  const Result result = project_.build({"--lib", "--shared"});
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, project_.place_of("tnes")));
}

TEST_P(Making, VersionGivesTheSonameAndBothLinks) {
  write_library(project_, "soVersion = '1.2.3'");
  must(project_.build({"--lib", "--shared"}));
  const Path file = project_.output("libapp.so.1.2.3");
  for (const char* link : {"libapp.so", "libapp.so.1"}) {
    EXPECT_TRUE(fs::read_symlink(project_.output(link)).is_relative());
    EXPECT_EQ(fs::canonical(project_.output(link)), file);
  }
  EXPECT_TRUE(contains(printed(project_.execute({"readelf", "--dynamic", file})), "[libapp.so.1]"));

  write_library(project_, "soVersion = '2.0.0'");
  must(project_.build({"--lib", "--shared"}));
  EXPECT_EQ(fs::canonical(project_.output("libapp.so")), project_.output("libapp.so.2.0.0"));
}

TEST_P(Making, VersionScriptDecidesTheExportsAndItsEditsAreSeen) {
  write_library(project_, std::string{two_exports} + "versionScript = 'app.map'");
  project_.write("app.map", "APP_1 { global: ones; local: *; };\n");
  must(project_.build({"--lib", "--shared"}));
  const std::string names = testing::PrintToString(exported_by(project_, project_.output("libapp.so")));
  EXPECT_TRUE(contains(names, "\"ones@@APP_1\""));
  EXPECT_TRUE(lacks(names, "tens"));

  project_.write("app.map", "APP_2 { global: tens; local: *; };\n");
  must(project_.build({"--lib", "--shared"}));
  EXPECT_TRUE(
      contains(testing::PrintToString(exported_by(project_, project_.output("libapp.so"))), "tens@@APP_2"));
}

TEST_P(Making, UnresolvedSymbolFailsASharedLibraryUnlessTheCheckIsSkipped) {
  project_.manifest("[native]\nsources = ['lib.c']");
  project_.write("lib.c", "int from_host(void);\nint answer(void) { return from_host() + 2; }\n");
  const Result checked = project_.build({"--lib", "--shared"});
  EXPECT_TRUE(refused(checked, "LNK0001"));
  EXPECT_TRUE(contains(checked.err, "lib.c:2:"));

  must(project_.build({"--lib", "--shared", "--skip-link-check"}));
  project_.write("main.c",
                 program_printing("answer()", "int answer(void);\nint from_host(void) { return 40; }"));
  EXPECT_EQ(run_against_shared_library(project_), "42\n");
  EXPECT_TRUE(failed_with(project_.build({"--lib", "--shared"}), "LNK0001"));
}

// C source for `int call_plugin(void)`, which loads extra.so by name and calls its `entry`.
constexpr const char* plugin_loader = R"(#include <dlfcn.h>
#include <stdio.h>
static int call_plugin(void) {
  void* plugin = dlopen("extra.so", RTLD_NOW);
  if (!plugin) return puts(dlerror()), -1;
  return ((int (*)(void))dlsym(plugin, "entry"))();
}
)";

void write_counter_and_plugin(const Project& project) {
  project.manifest("[native]\nsources = ['count.c']\nlibs = ['dl']\n[plugin.extra]\nsources = ['extra.c']");
  project.write("count.c", "int count(void) {\n  static int calls;\n  return ++calls;\n}\n");
  project.write("extra.c", "int count(void);\nint entry(void) { return count(); }\n");
}

TEST_P(Making, PluginIsNotLinkedAndSharesTheLibraryOfTheProgramThatLoadsIt) {
  write_counter_and_plugin(project_);
  project_.extend_manifest("[bin.app]\nsources = ['main.c']");
  project_.write("main.c", program_printing("(count(), call_plugin())",
                                            std::string{plugin_loader} + "int count(void);"));
  Words kinds;
  for (const Record& artifact : project_.build_report().all("artifact")) {
    kinds.push_back(artifact["kind"] + " " + artifact["path"]);
  }
  EXPECT_TRUE(contains(testing::PrintToString(kinds), "plugin " + project_.output("extra.so").string()));
  EXPECT_EQ(project_.run().out, "2\n");
  EXPECT_TRUE(lacks(printed(project_.execute({"readelf", "--dynamic", project_.output()})), "extra.so"));

  project_.write("extra.c", "int entry(void) { return 42; }\n");
  EXPECT_EQ(project_.run().out, "42\n");
}

TEST_P(Making, PluginOfAPackageWithoutAProgramHoldsItsOwnLibrary) {
  write_counter_and_plugin(project_);
  must(project_.build());
  project_.write("main.c", program_printing("call_plugin()", plugin_loader));
  must(link_with_cc(project_, "../user",
                    {"main.c", "-Wl,-rpath," + project_.output().parent_path().string()}));
  EXPECT_EQ(project_.execute({project_.path("../user")}).out, "1\n");
}

TEST_P(Making, TestLoadsThePluginAndRunsAgainWhenThatChanges) {
  write_counter_and_plugin(project_);
  project_.extend_manifest("[test.unit]\nsources = ['unit.c']");
  project_.write("unit.c", std::string{plugin_loader} + "int main(void) { return call_plugin() != 1; }\n");
  EXPECT_EQ(project_.test_report().tests(), Words{"unit passed"});
  project_.write("extra.c", "int entry(void) { return 42; }\n");
  EXPECT_EQ(project_.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST_P(Making, UnresolvedSymbolFailsAPlugin) {
  write_counter_and_plugin(project_);
  project_.extend_manifest("[bin.app]\nsources = ['main.c']");
  project_.write("extra.c", "int cuont(void);\nint entry(void) { return cuont(); }\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, "extra.c:2:"));
  EXPECT_EQ(project_.build({"--skip-link-check"}).status, 0);
}

TEST_P(Making, CxxPluginsErrorConditionsAndExceptionsAreThoseOfItsHost) {
  project_.manifest(
      "[bin.app]\nsources = ['main.cc']\nlibs = ['dl']\n[plugin.extra]\nsources = ['extra.cc']");
  project_.write("extra.cc", R"(#include <system_error>
extern "C" void describe(std::error_condition* condition) { *condition = std::errc::timed_out; }
extern "C" void fail() { throw std::system_error(std::make_error_code(std::errc::io_error)); }
)");
  project_.write("main.cc", R"(#include <dlfcn.h>
#include <cstdio>
#include <system_error>
int main() {
  void* plugin = dlopen("extra.so", RTLD_NOW);
  if (!plugin) return std::puts(dlerror());
  std::error_condition condition;
  reinterpret_cast<void (*)(std::error_condition*)>(dlsym(plugin, "describe"))(&condition);
  std::puts(condition == std::errc::timed_out ? "equal" : "different");
  try {
    reinterpret_cast<void (*)()>(dlsym(plugin, "fail"))();
  } catch (const std::system_error& error) {
    std::puts(error.code() == std::errc::io_error ? "caught" : "caught another");
  }
}
)");
  EXPECT_EQ(project_.run().out, "equal\ncaught\n");
}

Words published_headers(const Project& project) {
  Words names;
  for (const Path& file : files_below(project.output("include"))) {
    names.push_back(file.lexically_relative(project.output("include")));
  }
  return names;
}

TEST(Headers, ThoseOfIncludeFoldersAndPublicDependenciesArePublished) {
  Project project;
  for (const std::string name : {"shown", "hidden"}) {
    project.neighbour(name, "[native]\ninclude = ['include']");
    project.write("../" + name + "/include/" + name + ".h", "");
  }
  write_library(project, R"(include = ["include"]
privateInclude = ["private"]
[dependencies]
shown = { path = "../shown", public = true }
hidden = { path = "../hidden" })");
  for (const char* file : {"include/app/api.h", "include/old.h", "include/notes.txt", "private/secret.h"}) {
    project.write(file, "");
  }
  must(project.build({"--lib"}));
  EXPECT_EQ(published_headers(project), (Words{"app/api.h", "old.h", "shown.h"}));
  project.remove("include/old.h");
  must(project.build({"--lib"}));
  EXPECT_EQ(published_headers(project), (Words{"app/api.h", "shown.h"}));
}

TEST(Headers, KeyPicksAmongThemAndMayNameGeneratedOnes) {
  Project project;
  write_library(project, R"(include = ["include", "@gen"]
headers = ["include/app/*.h", "@gen/config.h"]
[generate."config.h"]
defines = { LEVEL = 2 })");
  project.write("include/app/api.h", "");
  project.write("include/detail.h", "");
  must(project.build({"--lib"}));
  EXPECT_EQ(published_headers(project), (Words{"app/api.h", "config.h"}));
}

TEST(Shared, ItsTableAppliesToTheSharedLibraryAlone) {
  Project project;
  project.manifest("[native]\nsources = ['lib.c']\n[native.shared]\ndefines = ['SHARED']");
  project.write("lib.c", "int kind(void) {\n#ifdef SHARED\n  return 2;\n#endif\n  return 1;\n}\n");
  project.write("main.c", program_printing("kind()", "int kind(void);"));
  must(project.build({"--lib", "--shared"}));
  EXPECT_EQ(run_against_shared_library(project), "2\n");
  must(project.build({"--lib"}));
  must(link_with_cc(project, "../user", {"main.c", project.output("libapp.a")}));
  EXPECT_EQ(project.execute({project.path("../user")}).out, "1\n");
}

TEST(Shared, LibraryFindsItsOwnSharedLibrariesBesideIt) {
  Project project;
  project.manifest("[native]\nsources = ['lib.c']\n[native.linux]\ndylibs = ['vendor/libx.so']");
  make_shared_library(project, "vendor/libx.so", "libx.so", "int x(void) { return 40; }");
  project.write("lib.c", "int x(void);\nint answer(void) { return x() + 2; }\n");
  project.write("main.c", program_printing("answer()", "int answer(void);"));
  EXPECT_TRUE(lacks(project.build({"--lib", "--shared"}).err, "note: link"));
  project.remove("vendor");
  EXPECT_EQ(run_against_shared_library(project), "42\n");
}

TEST(Shared, OptionNeedsLibAndLibNeedsALibrary) {
  Project project;
  EXPECT_TRUE(failed_with(project.build({"--shared"}), "CLI0001", 2));
  const Result result = project.build({"--lib"});
  EXPECT_NE(result.status, 0);
  EXPECT_TRUE(contains(result.err, "[native]"));
}

TEST(Shared, StaticTargetsHaveArchivesButNoSharedLibrariesOrPlugins) {
  Project project;
  project.use_toolchain("zig");
  for (const char* target : {musl, wasi}) {
    SCOPED_TRACE(target);
    write_library(project);
    must(project.build({"--lib", "--target", target}));
    EXPECT_TRUE(project.has(output_for(project, target, "libapp.a")));
    EXPECT_TRUE(refused(project.build({"--lib", "--shared", "--target", target}), "BLD0004"));
    write_counter_and_plugin(project);
    EXPECT_TRUE(refused(project.build({"--target", target}), "BLD0004"));
  }
}

TEST(Shared, DllExportsOnlyTheNamesListedWithTheirRenames) {
  Project project;
  prepare_to_run(project, windows);
  write_library(project, two_exports);
  must(project.build({"--lib", "--shared", "--target", windows}));
  const std::string tables = objdump(project, {"-p"}, output_for(project, windows, "app.dll"));
  EXPECT_TRUE(lacks(tables, "helper"));
  EXPECT_TRUE(lacks(tables, "inner_ones"));

  project.neighbour("user",
                    "[bin.user]\nsources = ['main.c']\n"
                    "[native.windows]\ndylibs = [{ dll = 'app.dll', lib = 'libapp.dll.a' }]");
  project.write("../user/main.c", program_adding_exports());
  for (const std::string file : {"app.dll", "libapp.dll.a"}) {
    copy_file(project, output_for(project, windows, file), "../user/" + file);
  }
  EXPECT_EQ(printed(project.run({"-C", "../user", "--target", windows})), "42\n");
}

TEST(Shared, DylibHasItsInstallNameVersionAndOnlyTheNamesListed) {
  Project project;
  project.use_toolchain("zig");
  write_library(project, std::string{two_exports} + "soVersion = '1.2.3'");
  must(project.build({"--lib", "--shared", "--target", arm_macos}));
  const Path dylib = output_for(project, arm_macos, "libapp.dylib");
  const std::string names = objdump(project, {"--macho", "--exports-trie"}, dylib);
  EXPECT_TRUE(contains(names, " _tens"));
  EXPECT_TRUE(contains(names, " _ones"));
  EXPECT_TRUE(lacks(names, "helper"));
  EXPECT_TRUE(lacks(names, "inner_ones"));
  EXPECT_TRUE(contains(line_with(objdump(project, {"--macho", "--dylibs-used"}, dylib), "@rpath/libapp"),
                       "current version 1.2.3"));
}

TEST(Shared, LinkCheckHoldsForOtherTargets) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[native]\nsources = ['lib.c']");
  project.write("lib.c", "int absent(void);\nint answer(void) { return absent(); }\n");
  for (const char* target : {arm_linux, windows, arm_macos}) {
    EXPECT_TRUE(refused(project.build({"--lib", "--shared", "--target", target}), "LNK0001")) << target;
  }
  for (const char* target : {arm_linux, arm_macos}) {
    EXPECT_EQ(project.build({"--lib", "--shared", "--target", target, "--skip-link-check"}).status, 0);
  }
}

}  // namespace
}  // namespace tenon::test
