// What comes back of a test that ran on another machine.

#include <gtest/gtest.h>

#include "remote/builds.h"

namespace tenon::test {
namespace {

// It reports one case, and fails under a low limit on the size of files.
void add_test(const Project& project, const std::string& name) {
  project.manifest("[test.unit]\nsources = ['unit.c']\nenv = { CASE = '" + name + "' }");
  project.write("unit.c", R"(#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
int main(void) {
  fprintf(fopen(getenv("XML_OUTPUT_FILE"), "w"), "<testsuite><testcase time='1' name='%s'/></testsuite>", getenv("CASE"));
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  return limit.rlim_cur <= 100000000;
}
)");
}

TEST(RemoteTests, CasesComeBackFromAnExecutor) {
  const RemoteServer server{"bazel"};
  Project project;
  project.use_toolchain("zig");
  const std::string name = unique_word();
  add_test(project, name);
  ASSERT_EQ(project.build({"unit"}).status, 0);
  EXPECT_EQ(
      steps(project.test_report(executing(server) + Words{"--junit", "../tests.xml"}), "remote-ran", "test"),
      1);
  EXPECT_TRUE(contains(project.read("../tests.xml"), name));
}

TEST(RemoteTests, APassComesWithItsCasesUntilARerunFails) {
  const RemoteServer server{"nginx"};
  Project first;
  Project second;
  for (const Project* project : {&first, &second}) add_test(*project, "the_case");
  first.test_report(uploading(server));
  second.command().words = {need_program("prlimit"), "--fsize=100000000"};
  EXPECT_EQ(
      steps(second.test_report(reading(server) + Words{"--junit", "../tests.xml"}), "remote-cached", "test"),
      1);
  EXPECT_TRUE(contains(second.read("../tests.xml"), "the_case"));
  EXPECT_EQ(second.test(reading(server) + Words{"--rerun"}).status, 1);
  EXPECT_EQ(second.test(reading(server)).status, 1);
}

}  // namespace
}  // namespace tenon::test
