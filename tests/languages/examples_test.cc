// The examples in other languages do what they say.

#include <gtest/gtest.h>

#include <string>

#include "languages/packages.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

class LanguageExamples : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, LanguageExamples, testing::Values("host", "zig"), parameter_name);

TEST_P(LanguageExamples, MixedDRunsUnderEitherMain) {
  need_program("ldc2");
  need_zig();
  Project project{Example{"mixed-d"}};
  project.use_toolchain(GetParam());
  // Without the module constructor, the articles would count, and it would be 4.00.
  EXPECT_EQ(project.run({"from-cxx"}).out, "5.33\n");
  EXPECT_EQ(project.run({"from-d"}).out, "== mean: 4.25 ==\n");
}

TEST_P(LanguageExamples, PascalLibraryServesC) {
  need_program("fpc");
  Project project{Example{"pascal-library"}};
  project.use_toolchain(GetParam());
  EXPECT_EQ(project.run().out, "MCMLXX\n");
  EXPECT_EQ(project.run({"--", "3888"}).out, "MMMDCCCLXXXVIII\n");
  EXPECT_EQ(project.run({"--", "4000"}).status, 1);
}

TEST_P(LanguageExamples, PythonFindsTwoTonesWithKissFft) {
  need_zig();
  need(run({need_program("pkg-config"), "kissfft-float"}).status == 0, "KissFFT");
  Project project{Example{"python-kissfft"}};
  project.use_toolchain(GetParam());
  ASSERT_EQ(project.build().status, 0);
  EXPECT_EQ(run_python(project, {"tones.py"}).out, "5 cycles, amplitude 1.00\n12 cycles, amplitude 0.50\n");
}

}  // namespace
}  // namespace tenon::test
