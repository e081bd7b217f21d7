// `tenon vendor`.
#include "fetch/sources.h"

namespace tenon::test {
namespace {

using Vendor = Fetching;

TEST_F(Vendor, EveryTargetAndFeatureBuildsFromTheFolderAlone) {
  const std::string hash = archive_printing(7);
  const Repo extra = package("extra", "1");
  Repo other = repo("other");
  other.commit_printing(8);
  project_.manifest(
      "[dependencies]\nextra = { git = '" + extra.file_url() +
      "', tag = 'v1', optional = true }\n"
      "[native.vendor]\nhere = { url = 'file://" +
      (served_ / "lib.tar.gz").string() + "', hash = '" + hash +
      "' }\n"
      "there = { git = '" +
      other.file_url() +
      "' }\n"
      "[bin.app.linux]\nsources = ['@here/**/*.c']\n[bin.app.windows]\nsources = ['@there/*.c']\n");
  project_.write("../sources/lib.tar.gz", "the user's own");
  ASSERT_EQ(project_.tenon({"vendor", "../sources"}).status, 0);
  EXPECT_EQ(project_.read("../sources/lib.tar.gz"), "the user's own");
  const std::vector<Path> files = files_below(project_.path("../sources"));
  EXPECT_EQ(files.size(), 4);
  ASSERT_EQ(project_.tenon({"vendor", "../sources"}).status, 0);
  EXPECT_EQ(files_below(project_.path("../sources")), files);

  project_.remove("../served");
  forget_cache();
  EXPECT_EQ(project_.run({"--offline", "--locked", "--distdir", "../sources", "--all-features"}).out, "7\n");
  EXPECT_EQ(project_
                .tenon({"fetch", "--offline", "--locked", "--distdir", "../sources", "--target",
                        "x86_64-windows-gnu"})
                .status,
            0);
}

}  // namespace
}  // namespace tenon::test
