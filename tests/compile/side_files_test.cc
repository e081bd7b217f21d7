// Files that a flag has the compiler write, and the counters of profile-guided optimisation.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// The sorted names of the files with that ending.
Words names_below(const Path& folder, const std::string& ending) {
  Words names;
  for (const Path& file : files_below(folder)) {
    if (file.extension() == ending) names.push_back(file.filename());
  }
  std::ranges::sort(names);
  return names;
}

// A program of two sources called value.c, of which one is a dependency's, and main.c.
class SideFile : public testing::TestWithParam<std::string> {
 protected:
  SideFile() {
    project_.use_toolchain(GetParam());
    project_.write("main.c", program_printing("own(1) + other(1)", "int own(int), other(int);"));
    project_.write("value.c", "int own(int x) { return x ? 3 : 0; }\n");
    project_.neighbour("lib", "[native]\nsources = ['value.c']");
    project_.write("../lib/value.c", "int other(int wanted) { return wanted ? 4 : 0; }\n");
  }

  void use_profiles(const std::string& tables) {
    project_.manifest("[dependencies]\nlib = { path = '../lib' }\n[bin.app]\nsources = ['*.c']\n" + tables);
  }
  bool is_gcc() const { return GetParam() == "host"; }
  Words made(const std::string& ending) const { return names_below(project_.path("out"), ending); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, SideFile, testing::Values("host", "zig"), parameter_name);

TEST_P(SideFile, IsKeptForEachUnitAndComesBackFromTheCache) {
  use_profiles(std::string("[profile.debug]\nflags = ['-fstack-usage', '-save-temps', ") +
               (is_gcc() ? "'-Wa,-adhln=listing.txt']" : "'-MD', '-MF', 'listing.txt']"));
  for (int round = 0; round < 2; ++round) {
    const Result result = project_.run();
    EXPECT_EQ(result.out, "7\n") << result.err;
    EXPECT_TRUE(lacks(result.err, "-pipe"));
    EXPECT_EQ(made(".su"), (Words{"main.su", "value.su", "value.su"}));
    EXPECT_EQ(made(".i").size(), 3);
    EXPECT_EQ(made(".txt").size(), 3);
    project_.clean();
  }
}

TEST_P(SideFile, GoesWithItsFlag) {
  use_profiles("[profile.debug]\nflags = ['-fstack-usage']");
  ASSERT_EQ(project_.run().out, "7\n");
  project_.remove(project_.output("obj/app/bin.app/main.c/main.su"));
  ASSERT_EQ(project_.run().out, "7\n");
  EXPECT_EQ(made(".su").size(), 3);
  use_profiles("");
  ASSERT_EQ(project_.run().out, "7\n");
  EXPECT_EQ(made(".su"), Words{});
}

TEST_P(SideFile, OfSplitDebugDataIsFoundByGdb) {
  const Path gdb = need_program("gdb");
  use_profiles("[profile.debug]\nflags = ['-gsplit-dwarf']");
  ASSERT_EQ(project_.run().out, "7\n");
  EXPECT_EQ(made(".dwo").size(), 3);
  EXPECT_TRUE(
      contains(project_.execute({gdb, "-nx", "-batch", "-ex", "info scope other", project_.output()}).text(),
               "wanted"));
}

TEST_P(SideFile, LeavesCoverageAndPrecompiledHeadersWorking) {
  use_profiles(
      "pch = 'value.h'\n[test.all]\nsources = ['*.c']\n[profile.coverage]\nflags = ['-gsplit-dwarf', "
      "'-fstack-usage']");
  const Result result = project_.test({"--profile", "coverage"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_TRUE(contains(read_file(project_.output("lcov.info", "coverage")), "FNDA:1,own"));
  EXPECT_EQ(project_.run({"--profile", "coverage"}).out, "7\n");
}

TEST_P(SideFile, CountersOfOneProfileAreUsedByAnother) {
  const std::string missing = is_gcc() ? "missing-profile" : "profile-instr-unprofiled";
  for (const std::string folder : {"", "=counts"}) {
    const std::string generate = "['-fprofile-generate" + folder + "']";
    use_profiles("[profile.train]\ninherits = 'release'\nflags = " + generate + "\nlinkFlags = " + generate +
                 "\n[profile.fast]\ninherits = 'release'\nflags = ['-fprofile-use" + folder +
                 "', '-Werror=" + missing + "']");
    const Result trained = project_.run({"--profile", "train"});
    ASSERT_EQ(trained.out, "7\n") << trained.err;
    const Path counts = project_.path(folder.empty() ? "." : "counts");
    if (is_gcc()) {
      EXPECT_EQ(names_below(counts, ".gcda").size(), 3);
    } else {
      ASSERT_EQ(project_
                    .execute({need_zig() / "bin/llvm-profdata-20", "merge", "-o", counts / "default.profdata",
                              counts / names_below(counts, ".profraw").at(0)})
                    .status,
                0);
    }
    const Result used = project_.run({"--profile", "fast"});
    EXPECT_EQ(used.out, "7\n") << used.err;
  }
}

TEST(TimeTrace, IsKeptForEachUnit) {
  Project project;
  project.use_toolchain("zig");
  project.manifest("[bin.app]\nsources = ['*.c']\nflags = ['-ftime-trace']");
  ASSERT_EQ(project.run().out, "1\n");
  EXPECT_TRUE(contains(read_file(project.output("obj/app/bin.app/main.c/main.json")), "traceEvents"));
}

}  // namespace
}  // namespace tenon::test
