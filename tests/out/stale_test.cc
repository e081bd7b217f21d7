// out/ loses what the manifest no longer makes, and nothing else.

#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* app = "[bin.app]\nsources = ['main.c']\n";
constexpr const char* unit_test = "[test.unit]\nsources = ['main.c']\n";

bool is_there(const Path& path) { return fs::exists(fs::symlink_status(path)); }

void make_library(Project& project, const std::string& name) {
  project.write("prebuilt/empty.c", "int unused;\n");
  ASSERT_EQ(project
                .execute({"cc", "-shared", "-fPIC", "-Wl,-soname," + name + ".1", "-o", "prebuilt/" + name,
                          "prebuilt/empty.c"})
                .status,
            0);
}

TEST(StaleOutputs, RenamedPluginIsNoLongerLoaded) {
  Project project;
  project.write("main.c", program_printing("dlopen(\"old.so\", RTLD_NOW) != 0", "#include <dlfcn.h>"));
  project.write("plugin.c", "int plugin;\n");
  project.manifest(std::string{app} + unit_test + "[plugin.old]\nsources = ['plugin.c']");
  EXPECT_EQ(project.run().out, "1\n");
  ASSERT_EQ(project.test().status, 0);
  ASSERT_EQ(project.build().status, 0);
  EXPECT_TRUE(is_there(project.output("tests/old.so")));
  project.manifest(std::string{app} + unit_test + "[plugin.new]\nsources = ['plugin.c']");
  EXPECT_EQ(project.run().out, "0\n");
  EXPECT_FALSE(is_there(project.output("tests/old.so")));
}

TEST(StaleOutputs, PrebuiltLibraryStaysForAsLongAsAnyProgramNamesIt) {
  Project project;
  make_library(project, "libx.so");
  const std::string other = "[bin.other]\nsources = ['main.c']\n";
  const std::string named = "dylibs = ['prebuilt/libx.so']\n";
  project.manifest(app + named + other + named);
  ASSERT_EQ(project.build().status, 0);
  project.manifest(app + other + named);
  ASSERT_EQ(project.build({"app"}).status, 0);
  EXPECT_TRUE(is_there(project.output("libx.so.1")));
  project.manifest(app + other);
  ASSERT_EQ(project.build({"app"}).status, 0);
  EXPECT_FALSE(is_there(project.output("libx.so.1")));
  EXPECT_TRUE(is_there(project.output("other")));
}

TEST(StaleOutputs, NoRequestRemovesWhatAnotherMade) {
  Project project;
  make_library(project, "libx.so");
  project.write("lib.c", "int lib;\n");
  project.write("include/lib.h", "");
  project.manifest(std::string{"[native]\nsources = ['lib.c']\ninclude = ['include']\nsoVersion = '1.2'\n"
                               "[native.linux]\ndylibs = ['prebuilt/libx.so']\n"} +
                   app + unit_test + "[bin.other]\nsources = ['main.c']");
  const std::vector<Words> requests{
      {"build"}, {"test"}, {"build", "--lib"}, {"build", "--lib", "--shared"}, {"run", "app"}};
  for (int round = 0; round < 2; ++round) {
    for (const Words& request : requests) {
      ASSERT_EQ(project.start(request[0], {request.begin() + 1, request.end()}).wait().status, 0);
      if (round == 0) continue;
      for (const char* file : {"app", "other", "tests/unit", "tests/libx.so.1", "libx.so.1", "libapp.a",
                               "libapp.so", "include/lib.h"})
        EXPECT_TRUE(fs::exists(project.output(file))) << file << " after " << request.back();
    }
  }
  EXPECT_EQ(project.tenon({"audit", "unit"}).status, 0);
}

TEST(StaleOutputs, WhatWasDroppedLeavesTheFilesOfACleanBuild) {
  Project project;
  project.neighbour(
      "dep", "[generate.'dep.h']\ndefines = { A = 1 }\n[native]\nsources = ['dep.c']\ninclude = ['@gen']");
  project.write("../dep/dep.c", "#include \"dep.h\"\nint dep = A;\n");
  project.write("../tree/tree.c", "int tree;\n");
  project.write("include/lib.h", "");
  project.manifest(std::string{app} + unit_test +
                   "[bin.other]\nsources = ['main.c']\n[generate.'sub/old.h']\ndefines = { A = 1 }\n"
                   "[native]\nsources = ['@tree/tree.c']\ninclude = ['include']\n"
                   "[native.vendor]\ntree = { path = '../tree' }\n[dependencies]\ndep = { path = '../dep' }\n"
                   "[profile.own]\ninherits = 'debug'");
  for (const Words& words : {Words{}, Words{"--lib"}, Words{"--profile", "own"}})
    ASSERT_EQ(project.build(words).status, 0);
  ASSERT_EQ(project.test().status, 0);

  const auto listing = [&] {
    return project.execute({"sh", "-c", "find out ! -path '*/.audit/[0-9p]*' | sort"}).out;
  };
  project.manifest(app);
  ASSERT_EQ(project.build().status, 0);
  const std::string incremental = listing();
  project.remove("out");
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(incremental, listing());
}

TEST(StaleOutputs, FilesThatFlagsMadeGoWithTheFlagsAndNotBefore) {
  Project project;
  const auto side_files = [&] {
    return project.execute({"find", "out", "-name", "*.dwo", "-o", "-name", "mine.txt"}).out;
  };
  project.manifest(std::string{app} + "flags = ['-gsplit-dwarf']\nlinkFlags = ['-Wl,-Map=mine.txt']\n" +
                   unit_test);
  ASSERT_EQ(project.build().status, 0);
  ASSERT_EQ(project.test().status, 0);
  EXPECT_TRUE(contains(side_files(), ".dwo"));
  EXPECT_TRUE(contains(side_files(), "mine.txt"));
  project.manifest(std::string{app} + unit_test);
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(side_files(), "");
}

TEST(StaleOutputs, FailedBuildKeepsThemAndTheNextGoodOneRemovesThem) {
  Project project;
  project.manifest(std::string{app} + "[bin.old]\nsources = ['main.c']");
  ASSERT_EQ(project.build().status, 0);
  project.write("broken.c", "#error broken\n");
  project.manifest("[bin.app]\nsources = ['broken.c']\n[bin.brief]\nsources = ['main.c']");
  ASSERT_EQ(project.build({"-k"}).status, 1);
  for (const char* name : {"app", "old", "brief"}) EXPECT_TRUE(is_there(project.output(name))) << name;
  fs::remove(project.output(".state"));
  project.manifest(app);
  ASSERT_EQ(project.build().status, 0);
  for (const char* name : {"old", "brief"}) EXPECT_FALSE(is_there(project.output(name))) << name;
}

TEST(StaleOutputs, UsersFilesAmongThemOutliveBuildsAndClean) {
  Project project;
  project.manifest(std::string{app} + unit_test);
  ASSERT_EQ(project.test().status, 0);
  const Words files{"app.ini", "tests/log.txt", "bindings/mine.py"};
  for (const std::string& file : files) write_file(project.output(file), "mine\n");
  project.manifest(app);
  ASSERT_EQ(project.build().status, 0);
  EXPECT_FALSE(is_there(project.output("tests/unit")));
  project.clean();
  EXPECT_FALSE(is_there(project.output()));
  for (const std::string& file : files) EXPECT_EQ(read_file(project.output(file)), "mine\n");
  EXPECT_EQ(project.run().out, "1\n");
}

}  // namespace
}  // namespace tenon::test
