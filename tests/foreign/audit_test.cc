// The audit, the debugger and the editor find their way through a CMake or Meson project.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

class ForeignAudit : public testing::TestWithParam<std::string> {
 protected:
  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, ForeignAudit, testing::Values("cmake", "meson"), parameter_name);

TEST_P(ForeignAudit, NamesTheUnitsAndTheVersionOfADependency) {
  write_library(project_, GetParam(), "../low", "42");
  use(project_, "low", "low = { path = '../low' }");
  must(project_.build());
  const std::string audit = printed(project_.tenon({"audit", "app"}));
  EXPECT_TRUE(contains(audit, "low 1.2.3"));
  EXPECT_TRUE(contains(audit, "low.c"));
}

TEST_P(ForeignAudit, NamesTheUnitsOfAProjectAndWhyOneRan) {
  write_app(project_, GetParam());
  must(project_.build());
  const std::string audit = printed(project_.tenon({"audit", "app"}));
  EXPECT_TRUE(contains(audit, "app 1.2.3"));
  EXPECT_TRUE(contains(audit, " lib/answer.c"));
  extend(project_, "lib/answer.h", "int other(void);");
  must(project_.build());
  const std::string why = printed(project_.tenon({"why", "main.c"}));
  EXPECT_TRUE(contains(why, "lib/answer.h"));
  EXPECT_TRUE(lacks(why, "out/pkg"));
}

TEST_P(ForeignAudit, GdbAndClangdFindTheSources) {
  for (const char* toolchain : {"host", "zig"}) {
    SCOPED_TRACE(toolchain);
    project_.use_toolchain(toolchain);
    write_app(project_, GetParam());
    must(project_.build());
    EXPECT_TRUE(contains(
        project_.execute({need_program("gdb"), "-q", "-batch", "-ex", "list answer", project_.output()})
            .text(),
        "40 + EXTRA"));
    for (const std::string file : {"main.c", "lib/answer.c"})
      EXPECT_TRUE(contains(project_.execute({need_program("clangd-19"), "--check=" + file}).err, "0 errors"));
  }
}

TEST_P(ForeignAudit, GdbAndClangdFindTheSourcesOfADependency) {
  write_library(project_, GetParam(), "../low", "42");
  use(project_, "low", "low = { path = '../low' }");
  must(project_.build());
  EXPECT_TRUE(contains(
      project_.execute({need_program("gdb"), "-q", "-batch", "-ex", "list low", project_.output()}).text(),
      "return 42"));
  EXPECT_TRUE(contains(project_.execute({need_program("clangd-19"), "--check=main.c"}).err, "0 errors"));
}

}  // namespace
}  // namespace tenon::test
