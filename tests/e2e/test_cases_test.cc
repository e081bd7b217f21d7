// The cases of GoogleTest, Catch2 and doctest in JUnit's report, with the real frameworks where Debian has
// them.

#include <gtest/gtest.h>

#include <string>

#include "e2e/xml.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

Result test_with_report(Project& project, const Words& arguments = {}) {
  Words words{"--junit", "../tests.xml", "--"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return project.test(words);
}

// The second case does what the file `mode` says, so that one compile serves every story.
const std::string prelude = R"(#include <csignal>
#include <cstdio>
static int mode() {
  const int letter = std::fgetc(std::fopen("mode", "r"));
  if (letter == 'c') std::raise(SIGSEGV);
  if (letter == 'k') std::raise(SIGKILL);
  return letter == 'f' ? 41 : 42;
}
)";

struct Framework {
  std::string header;
  std::string source;
  std::string keys;
  std::string group;
};

Framework framework_named(const std::string& name) {
  const std::string cases = R"(TEST_CASE("First") { CHECK(true); }
TEST_CASE("Second") { CHECK(mode() == 42); }
)";
  if (name == "catch2")
    return {"catch2/catch.hpp", "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n" + cases, "",
            "app.unit"};
  if (name == "doctest") {
    return {"doctest/doctest.h",
            "#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n" + cases, "",
            "app.unit"};
  }
  return {"gtest/gtest.h",
          "#include <gtest/gtest.h>\nTEST(Math, First) {}\nTEST(Math, Second) { EXPECT_EQ(mode(), 42); }\n",
          "libs = ['gtest_main', 'gtest']", "app.unit.Math"};
}

void add_test(const Project& project, const Framework& framework) {
  need(std::filesystem::exists("/usr/include/" + framework.header), framework.header);
  project.extend_manifest("[test.unit]\nsources = ['tests/unit.cc']\ndata = ['mode']\n" + framework.keys);
  project.write("tests/unit.cc", prelude + framework.source);
  project.write("mode", "pass");
}

class Cases : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Cases, testing::Values("googletest", "catch2", "doctest"), parameter_name);

TEST_P(Cases, AppearOneByOneHoweverTheTestEnds) {
  Project project;
  const Framework framework = framework_named(GetParam());
  add_test(project, framework);
  const std::string cases = "//testcase[@classname='" + framework.group + "']";
  ASSERT_EQ(project.test().status, 0);
  EXPECT_TRUE(contains(test_with_report(project).err, "Passed unit (cached)"));
  EXPECT_EQ(ask_xml(project, "../tests.xml",
                    "concat(//@tests, //@failures, " + cases + "[1]/@name, " + cases + "[2]/@name)"),
            "30FirstSecond");

  project.write("mode", "fail");
  EXPECT_TRUE(contains(test_with_report(project).err, "41"));
  EXPECT_EQ(ask_xml(project, "../tests.xml", "concat(count(" + cases + "), " + cases + "[failure]/@name)"),
            "2Second");
  EXPECT_TRUE(contains(ask_xml(project, "../tests.xml", "string(" + cases + "/failure)"), "41"));
  EXPECT_TRUE(contains(project.test({"--no-capture"}).err, "unit | tests/unit.cc:"));

  for (const char* mode : {"crash", "kill"}) {
    project.write("mode", mode);
    EXPECT_EQ(test_with_report(project).status, 1);
    EXPECT_TRUE(
        contains(ask_xml(project, "../tests.xml", "string(//testcase[@name='unit']/failure/@message)"),
                 "killed by SIG"));
  }
}

TEST(CasesOfAProgram, ThatRefusesOtherArgumentsAreLeftOutAndItPasses) {
  Project project;
  add_test(project, {"doctest/doctest.h", R"(#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
TEST_CASE("Only") { if (mode() != 42) FAIL("in its own words"); }
int main(int argc, char** argv) { return argv[1][0] == 's' && argc != 2 ? 2 : doctest::Context(argc, argv).run(); }
)"});
  EXPECT_EQ(test_with_report(project, {"strict"}).status, 0);
  EXPECT_EQ(ask_xml(project, "../tests.xml", "count(//testcase)"), "1");
  EXPECT_EQ(test_with_report(project, {"lenient"}).status, 0);
  EXPECT_EQ(ask_xml(project, "../tests.xml", "count(//testcase)"), "2");
  EXPECT_TRUE(contains(project.test({"-v", "--", "lenient", "--list-test-cases"}).err, "\nOnly\n"));
  project.write("mode", "fail");
  EXPECT_TRUE(contains(test_with_report(project, {"lenient"}).err, "in its own words"));
}

// A C program that holds doctest's mark.
void add_marked_test(const Project& project, const std::string& keys, const std::string& body) {
  project.extend_manifest("[test.unit]\nsources = ['tests/unit.c']\n" + keys);
  project.write("tests/unit.c",
                "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include "
                "<unistd.h>\n"
                "int main(int argc, char** argv) { puts(\"doctest version is 2\"); " +
                    body + " }\n");
}

TEST(CasesOfAProgram, ThatCrashesBeforeItsReportIsNotRunAgain) {
  Project project;
  add_marked_test(project, "", "if (argc > 1) raise(SIGSEGV);");
  EXPECT_TRUE(contains(project.test().err, "killed by SIGSEGV"));
}

TEST(CasesOfAProgram, ThatIsUnconfinedAreReadAfterAChangeOfFolderAndNotStored) {
  Project project;
  add_marked_test(project, "sandbox = false", R"(if (argc < 3 || chdir("/")) return 1;
    fprintf(fopen(strchr(argv[2], '=') + 1, "w"), "<testsuite><testcase name='%s' time='0'/></testsuite>", getenv("TOKEN"));)");
  project.command().words = {"env", "TOKEN=s3cret-token"};
  ASSERT_EQ(test_with_report(project).status, 0);
  EXPECT_EQ(ask_xml(project, "../tests.xml", "count(//testcase[@name='s3cret-token'])"), "1");
  EXPECT_EQ(project.execute({"sh", "-c", "grep -rl s3cret-token \"${TENON_CACHE_DIR:?}\" out"}).status, 1);
}

// Debian has no Catch2 3, so this program does what that release does with its variables.
TEST(CasesOfAProgram, ThatFollowsBazelsConventionAreRead) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = ['tests/unit.c']");
  project.write("tests/unit.c", R"(#include <stdio.h>
#include <stdlib.h>
int main(int argc, char** argv) {
  printf("%s is a Catch2 v3 host application\n", argv[0]);
  if (argc > 1 || !getenv("BAZEL_TEST")) return 1;
  fputs("<testsuites><testsuite name='unit'><testcase classname='unit.global' name='a &lt; b' time='0.5'/>"
        "<testcase classname='unit.Disk' name='full' time='0'><skipped type='SKIP'>no room</skipped></testcase><brok",
        fopen(getenv("XML_OUTPUT_FILE"), "w"));
}
)");
  ASSERT_EQ(test_with_report(project).status, 0);
  EXPECT_EQ(ask_xml(project, "../tests.xml", "string(//testcase[@classname='app.unit']/@name)"), "a < b");
  EXPECT_EQ(
      ask_xml(project, "../tests.xml", "string(//testcase[@classname='app.unit.Disk']/skipped/@message)"),
      "no room");
}

TEST(CasesOfAProgram, AreNotAskedOfAPlainOne) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = ['tests/unit.c']");
  project.write("tests/unit.c",
                "int main(int argc, char** argv, char** env) { return argc != 1 || env[1]; }\n");
  EXPECT_EQ(test_with_report(project).status, 0);
}

}  // namespace
}  // namespace tenon::test
