// The examples of a workspace, and of many libraries in a package.

#include <gtest/gtest.h>

#include <algorithm>

#include "link/tools.h"

namespace tenon::test {
namespace {

Words tests_after_editing(Project& project, const Path& file, const std::string& function) {
  project.write(
      file, project.read(file) + "\nint " + function + "(void);\nint " + function + "(void) { return 1; }\n");
  return project.test_report().ran("test");
}

TEST(Monorepo, EditRunsExactlyTheTestsThatDependOnIt) {
  Project project{Example{"monorepo"}};
  EXPECT_EQ(project.test_report().ran("test").size(), 7);
  EXPECT_EQ(project.run({"calc", "--", "2 ^ 5"}).out, "32\n");
  EXPECT_EQ(tests_after_editing(project, "libs/units/units.c", "one"), Words{"units:unit"});
  EXPECT_EQ(tests_after_editing(project, "libs/expr/parser/parser.c", "two"),
            (Words{"calc:cli", "expr:parser"}));
  EXPECT_EQ(tests_after_editing(project, "libs/log/log.c", "three"),
            (Words{"calc:cli", "expr:parser", "log:unit"}));
  EXPECT_EQ(tests_after_editing(project, "libs/text/text.c", "four"),
            (Words{"calc:cli", "expr:lexer", "expr:parser", "text:unit"}));
}

class MonorepoFor : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, MonorepoFor, testing::Values(arm_linux, windows), target_name);

TEST_P(MonorepoFor, PassesItsTestsUnderARunner) {
  Project project{Example{"monorepo"}};
  prepare_to_run(project, GetParam());
  EXPECT_EQ(project.test_report({"--target", GetParam()}).tests().size(), 7);
}

TEST(Libevent, InstallsTwoSharedLibrariesOfWhichOneNeedsTheOther) {
  Project project{Example{"libevent"}};
  project.use_toolchain("zig");
  EXPECT_EQ(project.test_report().tests(), Words{"uri passed"});
  must(project.tenon({"install", "--profile", "debug", "--prefix", "../prefix"}));
  EXPECT_TRUE(contains(objdump(project, {"-p"}, project.path("../prefix/lib/libevent_extra.so")),
                       "libevent_core.so.7"));
  EXPECT_EQ(std::ranges::count(exported_by(project, project.path("../prefix/lib/libevent_core.so")),
                               "event_base_new"),
            1);
  EXPECT_EQ(std::ranges::count(exported_by(project, project.path("../prefix/lib/libevent_extra.so")),
                               "event_base_new"),
            0);
}

}  // namespace
}  // namespace tenon::test
