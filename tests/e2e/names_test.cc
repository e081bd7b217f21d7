// A file's name is only a name, whatever it looks like to a shell, a compiler or a linker.

#include <gtest/gtest.h>

#include <string>

#include "support/project.h"

namespace tenon::test {
namespace {

constexpr const char* counting_main = "int count;";
constexpr const char* counting_unit =
    "extern int count;\n__attribute__((constructor)) static void add(void) { ++count; }\n";

class Names : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Names, testing::Values("host", "zig"), parameter_name);

TEST_P(Names, SpacesDollarsHashesAndAccentsBuildAndRebuild) {
  Project project{"value", "my project"};
  project.use_toolchain(GetParam());
  project.write("main.c", program_printing("count", counting_main));
  const Words names{"a b", "$x", "p#1", "é"};
  for (const std::string& name : names) {
    project.write(name + ".h", "#define STEP 1\n");
    project.write(name + ".c", "#include \"" + name + ".h\"\nextern int count;\n" +
                                   "__attribute__((constructor)) static void add(void) { count += STEP; }\n");
  }
  EXPECT_EQ(project.run().out, "4\n");
  for (const std::string& name : names) {
    project.write(name + ".h", "#define STEP 2  // " + unique_word() + "\n");
    EXPECT_EQ(project.build_report().ran("compile"), Words{name + ".c"});
  }
  EXPECT_EQ(project.run().out, "8\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST_P(Names, SourceIsNeverReadAsAnOptionOrAResponseFile) {
  Project project;
  project.use_toolchain(GetParam());
  project.write("main.c", program_printing("count", counting_main));
  for (const char* name : {"-o.c", "@x.c", "x.c"}) {
    project.write(name, counting_unit);
  }
  EXPECT_EQ(project.run().out, "3\n");
}

TEST_P(Names, SourcesWithOneStemAllReachTheLink) {
  Project project;
  project.use_toolchain(GetParam());
  project.manifest("[native]\nsources = ['lib/**/*.c']\n[bin.app]\nsources = ['main.c']");
  project.write("main.c", program_printing("count", counting_main));
  for (const char* name : {"lib/util.c", "lib/a/util.c", "lib/b/util.c", "lib/a_util.c"}) {
    project.write(name, counting_unit);
  }
  EXPECT_EQ(project.run().out, "4\n");
}

TEST(ManifestText, ByteOrderMarkAndCrlfAreAccepted) {
  Project project;
  project.write("tenon.toml",
                "\xEF\xBB\xBF[package]\r\nname = \"app\"\r\n\r\n[bin.app]\r\nsources = [\"*.c\"]\r\n");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(ManifestText, ByteOrderMarkAndCrlfShiftNoColumn) {
  Project project;
  project.write("tenon.toml", "\xEF\xBB\xBFpackage = { name = \"app\", wrong = 1 }\r\n");
  EXPECT_TRUE(contains(project.build().err, "tenon.toml:1:27"));
  project.write("tenon.toml", "\xEF\xBB\xBF[package]\r\nname = \"app\"\r\n  wrong = 1\r\n");
  const Result result = project.build();
  EXPECT_TRUE(contains(result.err, "tenon.toml:3:3"));
  EXPECT_TRUE(lacks(result.err, "\r"));
}

// The parameter is the step that takes all of the objects.
class LongPaths : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, LongPaths, testing::Values("archive", "link"), parameter_name);

TEST_P(LongPaths, MoreThanACommandLineHoldsStillWorks) {
  Project project;
  project.manifest(GetParam() == "archive"
                       ? "[native]\nsources = ['deep/**/*.c']\n[bin.app]\nsources = ['main.c']"
                       : "[bin.app]\nsources = ['main.c', 'deep/**/*.c']");
  project.write("main.c", program_printing("count", counting_main));
  Path folder = "deep/it's a \"name\"";
  for (int level = 0; level < 14; ++level) {
    folder /= std::string(250, 'n');
  }
  constexpr std::size_t units = 600;
  ASSERT_GT(units * folder.string().size(), 2U << 20U);
  for (std::size_t unit = 0; unit < units; ++unit) {
    project.write(folder / (std::to_string(unit) + ".c"), counting_unit);
  }
  EXPECT_EQ(project.run().out, "600\n");
  project.remove(folder / "300.c");
  EXPECT_EQ(project.run().out, "599\n");
}

}  // namespace
}  // namespace tenon::test
