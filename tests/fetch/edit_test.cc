// `tenon add` and `tenon remove`: what they write, and all that they leave as it was.

#include "fetch/sources.h"

namespace tenon::test {
namespace {

class Add : public Fetching {
 protected:
  Result add_archive(const std::string& path) {
    return project_.tenon({"add", "tree", "--vendor", "--url", web().url(path)});
  }
  [[nodiscard]] std::string manifest() const { return project_.read("tenon.toml"); }

  std::string hash_ = archive_printing(7);
  std::string original_ = manifest();
};

TEST_F(Add, ComputesTheHashAndTheBuildFetchesNothingMore) {
  project_.manifest("[bin.app]\nsources = ['@tree/*.c']");
  ASSERT_EQ(add_archive("lib.tar.gz").status, 0);
  EXPECT_TRUE(contains(manifest(),
                       "tree = { url = \"" + web().url("lib.tar.gz") + "\", hash = \"" + hash_ + "\" }\n"));
  EXPECT_EQ(project_.run().out, "7\n");
  EXPECT_EQ(web().log(), "GET /lib.tar.gz\n");
}

TEST_F(Add, LocksAGitPackageAndRemoveUnlocksIt) {
  Repo one = package("one", "1");
  package("two", "2");
  ASSERT_EQ(project_.tenon({"add", "one", "--git", web().url("one"), "--tag", "v1"}).status, 0);
  ASSERT_EQ(project_.tenon({"add", "two", "--dev", "--git", web().url("two"), "--branch", "main"}).status, 0);
  EXPECT_TRUE(
      contains(manifest(), "[dependencies]\none = { git = \"" + web().url("one") + "\", tag = \"v1\" }\n"));
  EXPECT_TRUE(contains(manifest(), "[dev-dependencies]\ntwo = { git = "));
  EXPECT_TRUE(contains(project_.read("tenon.lock"), one.git({"rev-parse", "v1"})));
  EXPECT_EQ(project_.build({"--locked", "--offline"}).status, 0);

  ASSERT_EQ(project_.tenon({"remove", "one"}).status, 0);
  EXPECT_TRUE(lacks(manifest(), "one = "));
  EXPECT_TRUE(lacks(project_.read("tenon.lock"), "\"one\""));
  EXPECT_TRUE(contains(project_.read("tenon.lock"), "\"two\""));
}

TEST_F(Add, AndRemoveKeepEveryCommentAndAllLayout) {
  const std::string top =
      "# Café\n[package]\nname   =   'app'  # aligned\n\n[ dependencies ]   # [native.vendor]\n"
      "# the first\nfirst = {path='../first'} # stays\n";
  const std::string bottom = "\n\n# The program.\n[bin.app]\nsources = [\n\t'*.c', # all\n]";
  project_.write("tenon.toml", top + bottom);
  project_.neighbour("first", "");
  project_.neighbour("second", "");
  ASSERT_EQ(project_.tenon({"add", "second", "--path", "../second"}).status, 0);
  EXPECT_EQ(manifest(), top + "second = { path = \"../second\" }\n" + bottom);
  ASSERT_EQ(project_.tenon({"remove", "second"}).status, 0);
  EXPECT_EQ(manifest(), top + bottom);
}

TEST_F(Add, KeepsCrlfAndABom) {
  const std::string before =
      "\xEF\xBB\xBF[package]\r\nname = 'app'\r\n\r\n[bin.app]\r\nsources = ['@tree/*.c']\r\n";
  project_.write("tenon.toml", before);
  ASSERT_EQ(add_archive("lib.tar.gz").status, 0);
  EXPECT_TRUE(manifest().starts_with("\xEF\xBB\xBF[package]\r\n"));
  EXPECT_EQ(count_of(manifest(), "\n"), count_of(manifest(), "\r\n"));
  EXPECT_EQ(project_.run().out, "7\n");
}

TEST_F(Add, TransferThatIsCutOnceStillGivesTheRightHash) {
  ASSERT_EQ(add_archive("cut-1/lib.tar.gz").status, 0);
  EXPECT_TRUE(contains(manifest(), hash_));
}

TEST_F(Add, TransferThatStaysCutWritesNothingAndTheNextTryWorks) {
  const Result result = add_archive("cut-4/lib.tar.gz");
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "cut short"));
  EXPECT_EQ(manifest(), original_);
  EXPECT_TRUE(nothing_stored_holds(read_file(served_ / "lib.tar.gz").substr(0, 40)));
  ASSERT_EQ(add_archive("cut-4/lib.tar.gz").status, 0);
  EXPECT_TRUE(contains(manifest(), hash_));
}

// Without a length, HTTP cannot tell a cut from the end. Only unpacking does.
TEST_F(Add, CutTransferOfUnknownLengthIsNotPinned) {
  EXPECT_TRUE(refused(add_archive("unsized/cut-1/lib.tar.gz"), "PKG0013"));
  EXPECT_EQ(manifest(), original_);
  ASSERT_EQ(add_archive("unsized/cut-1/lib.tar.gz").status, 0);
  EXPECT_TRUE(contains(manifest(), hash_));
}

TEST_F(Add, OfAMissingRevisionWritesNothing) {
  package("one", "1");
  EXPECT_TRUE(refused(project_.tenon({"add", "one", "--git", web().url("one"), "--tag", "v2"}), "PKG0006"));
  EXPECT_EQ(manifest(), original_);
  EXPECT_FALSE(project_.has("tenon.lock"));
}

TEST_F(Add, WrongUsageAndUnknownNamesChangeNothing) {
  EXPECT_EQ(project_.tenon({"add", "one"}).status, 2);
  EXPECT_EQ(project_.tenon({"add", "one", "--path", "../one", "--git", web().url("one")}).status, 2);
  EXPECT_EQ(project_.tenon({"add", "one", "--url", web().url("lib.tar.gz"), "--tag", "v1"}).status, 2);
  EXPECT_NE(project_.tenon({"remove", "absent"}).status, 0);
  EXPECT_EQ(manifest(), original_);
}

}  // namespace
}  // namespace tenon::test
