// `test --junit`, as an XML parser reads it.

#include <gtest/gtest.h>

#include <string>

#include "e2e/xml.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

void add_test(const Project& project, const std::string& name, const std::string& body) {
  project.extend_manifest("[test." + name + "]\nsources = ['tests/" + name + ".c']");
  project.write("tests/" + name + ".c",
                "#include <stdio.h>\n#include <unistd.h>\nint main(void) { " + body + " }\n");
}

TEST(Junit, TellsApartWhatPassedWasCachedFailedTimedOutAndDidNotBuild) {
  Project project;
  add_test(project, "old", "puts(\"from before\");");
  ASSERT_EQ(project.test().status, 0);
  add_test(project, "fresh", "");
  add_test(project, "bad", "puts(\"it broke\"); return 3;");
  add_test(project, "unbuilt", "return undeclared_name;");
  add_test(project, "slow", "pause();");
  project.extend_manifest("timeout = 0.2");
  EXPECT_EQ(project.test({"-k", "--junit", "reports/tests.xml"}).status, 1);

  EXPECT_EQ(ask_xml(project, "reports/tests.xml",
                    "concat(//testsuite/@tests, //testsuite/@failures, //testsuite/@errors)"),
            "521");
  EXPECT_EQ(ask_xml(project, "reports/tests.xml", "count(//testcase[@name='fresh']/*)"), "0");
  EXPECT_EQ(
      ask_xml(project, "reports/tests.xml", "string(//testcase[.//property/@name='cached']/system-out)"),
      "from before\n");
  EXPECT_EQ(ask_xml(project, "reports/tests.xml", "string(//testcase[@name='bad']/system-out)"),
            "it broke\n");
  EXPECT_TRUE(contains(
      ask_xml(project, "reports/tests.xml", "string(//testcase[@name='bad']/failure/@message)"), "status 3"));
  EXPECT_EQ(ask_xml(project, "reports/tests.xml",
                    "string(//testcase[failure/@type='timeout' and @time > 0]/@name)"),
            "slow");
  EXPECT_TRUE(contains(ask_xml(project, "reports/tests.xml", "string(//testcase[@name='unbuilt']/error)"),
                       "undeclared_name"));
}

TEST(Junit, IsWellFormedWhateverATestPrints) {
  Project project;
  add_test(project, "marks", R"(fputs("]]> <a b=\"c\">&amp; \x1b[31mé\x1b[0m 😀\r\n", stdout);)");
  add_test(project, "bytes", R"(for (int i = 0; i < 65536; ++i) printf("%c%c", i >> 8, i);
fputs("\xef\xbf\xbf \xed\xa0\x80 \xc0\x80 \xf4\x90\x80\x80 \xe2\x82", stdout); return 1;)");
  add_test(project, "flood", "for (int i = 0; i < 1200000; ++i) puts(\"0123456789\"); puts(\"last\");");
  EXPECT_EQ(project.test({"--junit", "reports/tests.xml"}).status, 1);
  EXPECT_EQ(ask_xml(project, "reports/tests.xml", "string(//testcase[@name='marks']/system-out)"),
            "]]> <a b=\"c\">&amp; é 😀\r\n");
  EXPECT_EQ(ask_xml(project, "reports/tests.xml", "contains(//testcase[@name='flood']/system-out, 'last')"),
            "true");
}

TEST(Junit, ABrokenManifestReplacesTheLastGoodReport) {
  Project project;
  add_test(project, "good", "");
  ASSERT_EQ(project.test({"--junit", "reports/tests.xml"}).status, 0);
  EXPECT_EQ(ask_xml(project, "reports/tests.xml", "string(//testsuite/@errors)"), "0");
  project.extend_manifest("unknown = 1");
  EXPECT_EQ(project.test({"--junit", "reports/tests.xml"}).status, 1);
  EXPECT_TRUE(contains(ask_xml(project, "reports/tests.xml", "string(//testcase/error)"), "PKG0003"));
}

TEST(Junit, AFileThatCannotBeWrittenIsRefusedBeforeAnythingRuns) {
  Project project;
  add_test(project, "good", "");
  const Result result = project.test({"--junit", "tests"});
  EXPECT_TRUE(failed_with(result, "ENV0003", 2));
  EXPECT_TRUE(lacks(result.err, "Compiling"));
}

}  // namespace
}  // namespace tenon::test
