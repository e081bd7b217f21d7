// A compile with many include folders runs without those that it does not need, and finds the same headers.

#include <gtest/gtest.h>

#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

class LongIncludePath : public testing::TestWithParam<std::string> {
 protected:
  LongIncludePath() {
    project_.use_toolchain(GetParam());
    project_.remove("value.h");
    std::string folders;
    for (int i = 0; i < 40; ++i) {
      project_.write("f" + std::to_string(i) + "/own" + std::to_string(i) + ".h", "");
      folders += "'f" + std::to_string(i) + "', ";
    }
    project_.manifest("[bin.app]\nsources = ['main.c']\ninclude = [" + folders + "]");
    project_.write("f20/value.h", "#define VALUE 1\n");
    project_.write("main.c", program_printing("VALUE", "#include <value.h>"));
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, LongIncludePath, testing::Values("host", "zig"), parameter_name);

TEST(LongIncludePathOfGcc, IsShortenedInTheCommandThatRunsAndNotInTheEditors) {
  Project project;
  std::string folders;
  for (int i = 0; i < 40; ++i) {
    project.write("f" + std::to_string(i) + "/own.h", "");
    folders += "'f" + std::to_string(i) + "', ";
  }
  project.manifest("[bin.app]\nsources = ['main.c']\ninclude = [" + folders + "]");
  project.wrap_compile_of("main.c", "echo \"got $*\" >&2; cc \"$@\"");
  EXPECT_TRUE(contains(project.build().err, " -If0 -If39 "));
  EXPECT_TRUE(contains(project.read("compile_commands.json"), "/f20"));
}

TEST_P(LongIncludePath, NewHeaderInAFolderThatWasLeftOutIsSeen) {
  EXPECT_EQ(project_.run().out, "1\n");
  project_.write("f10/value.h", "#define VALUE 2\n");
  EXPECT_EQ(project_.run().out, "2\n");
  project_.write("f11/unrelated.h", "");
  EXPECT_EQ(project_.build_report().ran(), Words{});
}

TEST_P(LongIncludePath, HeaderThatOnlyASystemHeaderNamesIsFound) {
  project_.write("f20/value.h", "#include <stdio.h>\n#ifndef VALUE\n#define VALUE 1\n#endif\n");
  EXPECT_EQ(project_.run().out, "1\n");
  project_.write("f7/bits/types.h", "#define VALUE 3\n#include_next <bits/types.h>\n");
  EXPECT_EQ(project_.run().out, "3\n");
}

TEST_P(LongIncludePath, NameThatLeadsOutOfAFolderIsFoundFromTheFirstThatHasIt) {
  std::string manifest = project_.read("tenon.toml");
  manifest.replace(manifest.find("'f5'"), 4, "'a/inner'");
  manifest.replace(manifest.find("'f39'"), 5, "'b/inner'");
  project_.write("tenon.toml", manifest + "\nflags = ['-isystem', 'system/inner']\n");
  for (const std::string folder : {"a", "b"}) {
    project_.write(folder + "/inner/unused.h", "");
    project_.write(folder + "/config.h", folder == "a" ? "#define VALUE 6\n" : "#define VALUE 7\n");
  }
  project_.write("system/inner/system.h", "#include \"../config.h\"\n");
  project_.write("f20/value.h", "#include <system.h>\n");
  EXPECT_EQ(project_.run().out, "6\n");
}

TEST_P(LongIncludePath, NamesThatMacrosMakeAndTheNextHeaderAreFound) {
  project_.write(
      "f20/value.h",
      "#define NAME <deep.h>\n#if __has_include(NAME)\n#define VALUE 4\n#else\n#define VALUE 0\n#endif\n");
  project_.write("f9/deep.h", "");
  EXPECT_EQ(project_.run().out, "4\n");
  project_.write("f20/value.h", "#include_next <value.h>\n");
  project_.write("f30/value.h", "#include <../beside.h>\n");
  project_.write("beside.h", "#define VALUE 5\n");
  EXPECT_EQ(project_.run().out, "5\n");
}

}  // namespace
}  // namespace tenon::test
