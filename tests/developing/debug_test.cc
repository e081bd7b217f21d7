// `debug`, and Tenon's script for gdb.

#include <gtest/gtest.h>

#include <sstream>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

constexpr std::string_view telling_test = R"(#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
  char word[9] = "";
  FILE *file = fopen("data/word.txt", "r");
  if (!file || !fgets(word, sizeof word, file)) return 1;
  printf("<%s|%d %s|%s|%s>\n", word, argc, argv[1], getenv("MODE"), getenv("USERS_OWN") ? "leaked" : "clean");
  return 0;
}
)";

// Runs gdb's `commands`, and quits.
Result debug(Project& project, Words words, const Words& commands, const Words& last = {}) {
  need_program("gdb");
  words.insert(words.end(), {"--", "-nx", "-batch"});
  for (const std::string& command : commands) words.insert(words.end(), {"-ex", command});
  words.insert(words.end(), last.begin(), last.end());
  return project.start("debug", words).wait();
}

TEST(Debug, FindsTheSourcesOfAProgramAndItsDependencyFromAnyFolder) {
  Project project{"value", "my app"};
  project.neighbour("low", "[native]\nsources = [\"low.c\"]\n");
  project.write("../low/low.c", "int low(const char *word) { return *word; /* in low */ }\n");
  project.manifest("[dependencies]\nlow = { path = \"../low\" }\n[bin.app]\nsources = [\"main.c\"]\n");
  project.write("main.c",
                "int low(const char *);\nint main(int c, char **v) { return low(v[1]); /* in app */ }\n");
  project.write("docs/.keep", "");
  project.command().folder = project.path("docs");
  for (const std::string out : {"../out", "../../moved out"}) {
    const Result session = debug(project, {"--out", out}, {"break low", "run", "up"}, {"--args", "a b"});
    EXPECT_TRUE(contains(session.out, "/* in low */")) << out;
    EXPECT_TRUE(contains(session.out, "/* in app */")) << out;
    EXPECT_TRUE(contains(session.out, "\"a b\""));
  }
}

TEST(Debug, ATestGetsAFreshFolderWithItsDataAndItsArgumentsAndVariables) {
  Project project;
  project.extend_manifest(
      "[test.tells]\nsources = [\"t/tells.c\"]\ndata = [\"data/*\"]\nargs = [\"one two\"]\nenv = { MODE = "
      "\"m\" }\n");
  project.write("t/tells.c", telling_test);
  project.write("data/word.txt", "first");
  project.set_env("USERS_OWN", "1");
  EXPECT_TRUE(contains(debug(project, {"tells"}, {"run"}).out, "<first|2 one two|m|clean>"));

  const Path left = project.output("tests/tells@debug/out/new/left");
  project.write(left, "");
  ASSERT_EQ(project.test({"tells"}).status, 0);
  EXPECT_TRUE(project.has(left));
  project.write("data/word.txt", "second");
  EXPECT_TRUE(
      contains(debug(project, {"tells"}, {"run"}, {"--args", "more"}).out, "<second|3 one two|m|clean>"));
  EXPECT_FALSE(project.has(left));
  project.clean();
  EXPECT_FALSE(project.has("out/debug"));
}

TEST(Debug, ACMakeTestStartsAsCTestWouldStartIt) {
  need_program("cmake");
  Project project;
  project.remove("tenon.toml");
  project.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(app C)
enable_testing()
add_executable(tells t/tells.c)
add_test(NAME tells COMMAND tells "one two" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}/t)
set_tests_properties(tells PROPERTIES ENVIRONMENT MODE=m)
)");
  project.write("t/tells.c", telling_test);
  project.write("t/data/word.txt", "word");
  const Result session = debug(project, {"tells"}, {"break main", "run", "continue"});
  EXPECT_TRUE(contains(session.out, "char word[9]"));
  EXPECT_TRUE(contains(session.out, "<word|2 one two|m|clean>"));
  EXPECT_TRUE(contains(debug(project, {"tels"}, {}).err, "did you mean"));
}

TEST(Debug, SaysWhatIsWrong) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = [\"main.c\"]\n");
  const Result misspelt = debug(project, {"unti"}, {});
  EXPECT_TRUE(refused(misspelt, "CLI0001", 2));
  EXPECT_TRUE(contains(misspelt.err, "unit"));
  EXPECT_TRUE(refused(debug(project, {"app", "unit"}, {}), "CLI0001", 2));
  project.set_env("PATH", project.root());
  const Result missing = project.tenon({"debug"});
  EXPECT_TRUE(refused(missing, "ENV0002", 2));
  EXPECT_TRUE(contains(missing.err, "'gdb'"));
}

TEST(Debug, APlainGdbPrintsTheBundledLibrarysTypesAfterTheLineThatDoctorGives) {
  Project project{"containers"};
  project.use_toolchain("zig");
  ASSERT_EQ(project.build().status, 0);
  const std::string told = line_with(project.tenon({"doctor"}).out, "gdb:");
  const size_t start = told.find('`') + 1;
  Words gdb{need_program("gdb"), "-nx", "-batch",
            project.output(),    "-ex", told.substr(start, told.rfind('`') - start)};
  gdb.insert(gdb.end(),
             {"-ex", "break stop", "-ex", "run", "-ex", "info locals", "-ex", "up", "-ex", "info locals"});
  std::istringstream source(project.read("main.cc"));
  project.command().folder = "/";
  const Result session = project.execute(gdb);
  EXPECT_TRUE(contains(session.out, "void stop() {}"));
  EXPECT_TRUE(lacks(session.text(), "Python Exception"));
  for (std::string line; std::getline(source, line);) {
    const size_t arrow = line.find(" -> ");
    if (arrow == std::string::npos) continue;
    EXPECT_TRUE(contains(session.out, "\n" + line.replace(arrow, 4, " = ").substr(line.find("// ") + 3)));
  }
}

}  // namespace
}  // namespace tenon::test
