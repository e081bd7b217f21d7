// Workspaces in which some members are CMake or Meson projects.

#include "foreign/foreign.h"

#include <algorithm>

namespace tenon::test {
namespace {

TEST(MixedWorkspace, MembersOfEachKindUseEachOtherAndAreTestedTogether) {
  Project project{"value", "top"};
  project.write("tenon.toml", "[workspace]\nmembers = ['libs/*', 'app']\n");
  write_library(project, "meson", "libs/low", "30");
  project.write("libs/low/unit.c", "int low(void);\nint main(void) { return low() != 30; }\n");
  extend(project, "libs/low/meson.build", "test('unit', executable('unit', 'unit.c', link_with: own))");
  project.write("libs/middle/tenon.toml",
                "[package]\nname = 'middle'\n[dependencies]\nlow = { path = '../low' }\n[native]\nsources = "
                "['middle.c']\ninclude = ['.']\n");
  project.write("libs/middle/middle.h", "int middle(void);\n");
  project.write("libs/middle/middle.c", "#include <low.h>\nint middle(void) { return low() + 10; }\n");
  write_library(project, "cmake", "libs/high", "middle() + 2", "middle");
  extend(project, "libs/high/CMakeLists.txt",
         "add_executable(tool tool.c)\nset_target_properties(tool PROPERTIES INSTALL_RPATH "
         "/opt/lib)\ninstall(TARGETS tool)");
  project.write("libs/high/tool.c", program_printing("1"));
  project.write("libs/high/tenon.toml",
                "[package]\nname = 'high'\n[cmake]\n[dependencies]\nmiddle = { path = '../middle' }\n");
  project.write("app/tenon.toml",
                "[package]\nname = 'app'\n[dependencies]\nhigh = { path = '../libs/high' "
                "}\n[bin.app]\nsources = ['main.c']\n[test.runs]\ncommand = ['@bin/app']\n");
  project.write("app/main.c", program_printing("high()", "#include <high.h>"));

  const Report report = project.test_report();
  EXPECT_EQ(report.tests(), (Words{"runs passed", "unit passed"}));
  EXPECT_EQ(std::ranges::count(report.ran("compile"), "libs/low/low.c"), 1);
  EXPECT_EQ(project.run({"-p", "app"}).out, "42\n");
  project.write("libs/middle/middle.c", "int middle(void) { return 0; }\n");
  EXPECT_EQ(project.test_report().ran("test"), Words{"app:runs"});
  EXPECT_EQ(project.run({"-p", "app"}).out, "2\n");
  EXPECT_EQ(project.test_report({"-C", "libs/low"}).tests(), Words{"unit passed"});
  EXPECT_FALSE(project.has("libs/low/out"));
}

}  // namespace
}  // namespace tenon::test
