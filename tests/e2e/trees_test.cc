// Source trees: folders and archives that a manifest reaches as @name/.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "support/archive.h"
#include "support/project.h"

namespace tenon::test {
namespace {

using enum Entry::Kind;

// Builds the program from the `*.c` of a tree, whose manifest entry holds `keys`.
void use_tree(const Project& project, const std::string& keys) {
  project.manifest("[native.vendor]\ntree = { " + keys + " }\n[bin.app]\nsources = ['@tree/*.c']");
}

void use_archive(const Project& project, const std::vector<Entry>& entries,
                 const std::string& ending = "tar.gz") {
  write_archive(project.path("../tree." + ending), entries);
  use_tree(project, "path = '../tree." + ending + "'");
}

Entry main_with(const std::string& header) {
  return {"top/main.c", program_printing("VALUE", "#include \"" + header + "\"")};
}

TEST(Tree, FolderMayLieAnywhereAndIsFollowed) {
  Project project;
  use_tree(project, "path = '../elsewhere'");
  project.write("../elsewhere/main.c", program_printing("1"));
  EXPECT_EQ(project.run().out, "1\n");
  project.write("../elsewhere/main.c", program_printing("2"));
  EXPECT_EQ(project.run().out, "2\n");
}

class Format : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Format, testing::Values("gz", "xz", "bz2", "zst", "zip"), parameter_name);

TEST_P(Format, IsUnpackedWithoutItsTopFolder) {
  Project project;
  use_archive(project,
              {main_with("link.h"),
               {"top/sub/value.h", "#define VALUE 7\n"},
               {"top/link.h", "sub/value.h", SymbolicLink}},
              GetParam() == "zip" ? "zip" : "tar." + GetParam());
  EXPECT_EQ(project.build_report().ran("compile"), Words{"@tree/main.c"});
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Tree, ArchiveWithSeveralTopEntriesKeepsThem) {
  Project project;
  use_archive(project, {{"main.c", main_with("sub/value.h").content}, {"sub/value.h", "#define VALUE 7\n"}});
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Tree, ArchiveMayHoldLongNamesAndHardLinks) {
  Project project;
  const std::string long_name = "top/" + std::string(200, 'n') + ".h";
  use_archive(project,
              {main_with("same.h"), {long_name, "#define VALUE 7\n"}, {"top/same.h", long_name, HardLink}});
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Tree, ArchiveIsUnpackedOnceAndANewOneRecompilesOnlyWhatDiffers) {
  Project project;
  const Entry steady{"top/steady.c", "int steady;\n"};
  use_archive(project, {steady, {"top/main.c", program_printing("1")}});
  EXPECT_EQ(project.build_report().ran("unpack").size(), 1U);
  project.clean();
  EXPECT_EQ(project.build_report().ran(), Words{});
  use_archive(project, {steady, {"top/main.c", program_printing("2")}});
  EXPECT_EQ(project.build_report().ran("compile"), Words{"@tree/main.c"});
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Tree, ArchiveMustMatchItsHashEvenOnAWarmCache) {
  Project project;
  const Path archive = project.path("../tree.tar.gz");
  write_archive(archive, {{"top/main.c", program_printing("1")}});
  const std::string promised = sha256_of(archive);
  use_tree(project, "path = '../tree.tar.gz', hash = 'sha256:" + promised + "'");
  EXPECT_EQ(project.run().out, "1\n");

  write_archive(archive, {{"top/main.c", program_printing("2")}});
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0008"));
  EXPECT_TRUE(contains(result.err, promised));
  EXPECT_TRUE(contains(result.err, sha256_of(archive)));
}

TEST(Tree, ThatIsMissingIsShownInTheManifest) {
  Project project;
  use_tree(project, "path = '../absent.tar.gz'");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, project.place_of("absent")));
}

TEST(Tree, ThatThisTargetDoesNotUseIsNotRead) {
  Project project;
  project.write("../broken.tar.gz", "not an archive");
  project.extend_manifest(
      "windows.sources = ['@win/*.c']\n[native.vendor]\nwin = { path = '../broken.tar.gz' }");
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Tree, PathThatLeavesItIsRefused) {
  Project project;
  project.write("../vendor/tree/unused.h", "");
  project.write("../vendor/main.c", program_printing("1"));
  project.manifest(
      "[native.vendor]\ntree = { path = '../vendor/tree' }\n[bin.app]\nsources = ['@tree/../main.c']");
  EXPECT_TRUE(refused(project.build(), "PKG0002"));
}

TEST(Tree, ItsWarningsAreShownOnlyWhenVerbose) {
  Project project;
  use_archive(project, {{"top/main.c", program_printing("1", "#warning not yours to mend")}});
  const Result quiet = project.build();
  EXPECT_EQ(quiet.status, 0);
  EXPECT_TRUE(lacks(quiet.err, "not yours to mend"));
  project.clean();
  EXPECT_TRUE(contains(project.build({"-v"}).err, "not yours to mend"));
}

TEST(BadArchive, EmptyTextOrCutShortIsRefused) {
  Project project;
  std::string noise;
  while (noise.size() < 100'000) {
    noise += unique_word();
  }
  use_archive(project, {{"top/main.c", program_printing("1")}, {"top/noise.txt", noise}});
  const std::string whole = project.read("../tree.tar.gz");
  for (const std::string& content :
       Words{"", "<html>Not found</html>\n", whole.substr(0, whole.size() / 2)}) {
    project.write("../tree.tar.gz", content);
    EXPECT_TRUE(refused(project.build(), "PKG0013")) << content.size() << " bytes";
  }
}

// Each archive is sound but for one entry, which aims at a marker file of the test's.
class UnsafeEntry : public testing::Test {
 protected:
  void SetUp() override { write_file(marker_, "untouched"); }

  void expect_refused(std::vector<Entry> entries, const std::string& ending = "tar.gz") {
    const std::string culprit = Path{entries.front().name}.filename();
    entries.insert(entries.begin(), {"top/main.c", program_printing("1")});
    use_archive(project_, entries, ending);
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "PKG0013"));
    EXPECT_TRUE(contains(result.err, culprit));
    EXPECT_EQ(read_file(marker_), "untouched");
    for (const Path& file : files_below(project_.root().parent_path())) {
      EXPECT_NE(read_file(file), "overwritten") << file;
    }
  }

  Project project_;
  Path marker_ = project_.path("../marker");
};

TEST_F(UnsafeEntry, NameThatClimbsOutIsRefused) {
  expect_refused({{"../marker", "overwritten"}});
  expect_refused({{"top/../../marker", "overwritten"}}, "zip");
}

TEST_F(UnsafeEntry, AbsoluteNameIsRefused) { expect_refused({{marker_, "overwritten"}}); }

TEST_F(UnsafeEntry, HardLinkToAFileOutsideIsRefused) { expect_refused({{"top/alias", marker_, HardLink}}); }

TEST_F(UnsafeEntry, SymbolicLinkThatLeadsOutIsRefused) {
  expect_refused({{"top/alias", marker_, SymbolicLink}});
  expect_refused({{"top/alias", "../../marker", SymbolicLink}});
}

TEST_F(UnsafeEntry, SymbolicLinkThatLeadsOutThroughAnotherIsRefused) {
  expect_refused({{"top/alias", "here/here/../../marker", SymbolicLink}, {"top/here", ".", SymbolicLink}});
}

TEST_F(UnsafeEntry, FileBelowALinkThatLeadsOutIsRefused) {
  expect_refused({{"top/door", marker_.parent_path(), SymbolicLink}, {"top/door/marker", "overwritten"}});
}

}  // namespace
}  // namespace tenon::test
