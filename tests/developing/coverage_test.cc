// Branches in the coverage report, and its page.

#include <gtest/gtest.h>

#include "support/project.h"

namespace tenon::test {
namespace {

class CoverageReport : public testing::TestWithParam<std::string> {};

TEST_P(CoverageReport, HasBranchesAndAPageInWhichSourceTextStaysText) {
  Project project;
  project.use_toolchain(GetParam());
  project.manifest("[test.sign]\nsources = [\"src/*.c\"]\n");
  project.write("src/<b>.c", R"(int sign(int x) {
  if (x < 0)  // </table><script>alert(1)</script> &amp;
    return x < -9 ? sign(1) : -1;
  return 1;
}
int main(void) { return sign(1) + sign(2) - 2; }
)");
  const Result result = project.test({"--profile", "coverage"});
  EXPECT_TRUE(contains(result.err, "1 of 4 branches (25%)"));

  const std::string lcov = project.read(project.output("lcov.info", "coverage"));
  EXPECT_TRUE(contains(lcov, "BRDA:2,0,0,0\nBRDA:2,0,1,2\nBRDA:3,0,0,-\nBRDA:3,0,1,-\nBRF:4\nBRH:1\n"));

  const std::string page = project.read(project.output("coverage.html", "coverage"));
  EXPECT_TRUE(
      contains(line_with(page, "&lt;/table&gt;&lt;script&gt;alert(1)&lt;/script&gt; &amp;amp;"), "partly"));
  EXPECT_TRUE(contains(line_with(page, "sign(1) : -1"), "missed"));
  EXPECT_TRUE(contains(page, "src/&lt;b&gt;.c"));
  EXPECT_TRUE(lacks(page, "<script"));
}

INSTANTIATE_TEST_SUITE_P(Toolchains, CoverageReport, testing::Values("host", "zig"), parameter_name);

}  // namespace
}  // namespace tenon::test
