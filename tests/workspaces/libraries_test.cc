// Many libraries in one package, and what `uses` gives a target.

#include <gtest/gtest.h>

#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

class Libraries : public testing::Test {
 protected:
  Libraries() {
    write_function(project_, ".", "core", "40");
    write_function(project_, ".", "extra", "core() + 2", {"core"});
    project_.write("main.c", program_printing("extra()", "#include \"extra.h\""));
  }

  void manifest(const std::string& core, const std::string& extra, const std::string& program) const {
    project_.manifest("[lib.core]\n" + keys_of("core") + core + "\n[lib.extra]\n" + keys_of("extra") + extra +
                      "\n[bin.app]\nsources = ['main.c']\n" + program);
  }

  Project project_;
};

TEST_F(Libraries, ProgramGetsWhatItUsesAndWhatThatUses) {
  manifest("", "uses = ['core']", "uses = ['extra']");
  project_.write("main.c", program_printing("extra() - core()", "#include \"extra.h\"\n#include \"core.h\""));
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(Libraries, MissingHeaderOrSymbolNamesTheLibraryToUse) {
  manifest("", "uses = ['core']", "uses = ['core']");
  EXPECT_TRUE(contains(project_.build().err, "add \"extra\" to `uses` under [bin.app]"));
  project_.write("main.c", program_printing("extra()", "int extra(void);"));
  manifest("", "uses = ['core']", "");
  EXPECT_TRUE(contains(project_.build().err, "write uses = [\"extra\"] under [bin.app]"));
}

TEST_F(Libraries, OnlyTheNamedLibraryAndWhatItUsesAreBuilt) {
  manifest("", "uses = ['core']", "uses = ['extra']");
  EXPECT_EQ(project_.build_report({"core"}).ran("compile"), Words{"core/core.c"});
}

TEST_F(Libraries, NativeMayUseALibraryThatListsNothing) {
  project_.manifest("[native]\nuses = ['core']\n" + keys_of("extra") + "[lib.core]\n" + keys_of("core") +
                    "[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(project_.run().out, "42\n");
}

TEST_F(Libraries, DependencyMeansAllItsLibrariesAndAColonPicksOne) {
  project_.neighbour("two", "[lib.one]\n" + keys_of("one") + "[lib.other]\n" + keys_of("other"));
  write_function(project_, "../two", "one", "1");
  write_function(project_, "../two", "other", "2");
  project_.write("main.c", program_printing("one()", "#include \"one.h\""));
  const std::string start = "[dependencies]\ntwo = { path = '../two' }\n[bin.app]\nsources = ['main.c']\n";
  project_.manifest(start + "uses = ['two:one']");
  EXPECT_EQ(project_.build_report().ran("compile"), (Words{"../two/one/one.c", "main.c"}));
  project_.manifest(start);
  project_.write("main.c", program_printing("one() + other()", "#include \"one.h\"\n#include \"other.h\""));
  EXPECT_EQ(project_.run().out, "3\n");
  project_.manifest(start + "uses = ['two:on']");
  EXPECT_TRUE(contains(project_.build().err, "did you mean `two:one`"));
}

TEST_F(Libraries, NeededLibraryGivesOnlyTheMembersThatAreUsed) {
  project_.write("core/unused.c",
                 "int nowhere(void);\n__attribute__((constructor)) static void start(void) { nowhere(); }\n");
  manifest("", "uses = ['core']", "uses = ['extra']");
  EXPECT_TRUE(refused(project_.build(), "LNK0001"));
  manifest("link = 'needed'", "uses = ['core']\nlink = 'needed'", "uses = ['extra']");
  EXPECT_EQ(project_.run().out, "42\n");
  const std::string audit = project_.tenon({"audit", "app", "-v"}).out;
  EXPECT_TRUE(contains(audit, "core/core.c"));
  EXPECT_TRUE(lacks(audit, "unused.c"));
  EXPECT_TRUE(contains(project_.tenon({"audit", "app", "--all"}).out, "unused.c"));
}

TEST_F(Libraries, CycleAndUnknownNameAreRefusedAtTheirLines) {
  manifest("uses = ['extra']", "uses = ['core']", "");
  const Result cycle = project_.build();
  EXPECT_TRUE(refused(cycle, "PKG0010"));
  EXPECT_TRUE(contains(cycle.err, "core -> extra -> core"));
  EXPECT_TRUE(contains(cycle.err, project_.place_of("uses = ['core']")));
  manifest("", "uses = ['cor']", "");
  const Result unknown = project_.build();
  EXPECT_TRUE(refused(unknown, "PKG0021"));
  EXPECT_TRUE(contains(unknown.err, project_.place_of("'cor'")));
}

TEST_F(Libraries, KeysOfLibrariesAreRefusedElsewhere) {
  manifest("", "", "shared = true");
  EXPECT_TRUE(refused(project_.build(), "PKG0003"));
  manifest("link = 'static'", "", "");
  EXPECT_TRUE(refused(project_.build(), "PKG0002"));
}

}  // namespace
}  // namespace tenon::test
