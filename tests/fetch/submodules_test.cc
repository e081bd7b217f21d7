// `submodules`: a git source with none of its submodules, or with some.

#include <filesystem>

#include "fetch/sources.h"

namespace tenon::test {
namespace {

class Submodules : public Fetching {
 protected:
  Submodules() {
    Repo inner = repo("inner");
    Repo good = repo("good");
    good.stage_submodule("inner", "../inner", inner.commit({{"inner.h", ""}}));
    lib_.stage_submodule("deps/good", "../good", good.commit({{"good.h", ""}}));
    lib_.stage_submodule("dead", "../absent", std::string(40, 'a'));
    commit_ = lib_.commit_printing(1);
  }

  [[nodiscard]] bool has(const Path& file) const { return std::filesystem::exists(tree_file(file)); }

  Repo lib_ = repo();
  std::string commit_;
};

TEST_F(Submodules, ErrorForOneThatCannotBeFetchedNamesTheKeyThatLeavesItOut) {
  use_git(lib_.file_url());
  EXPECT_TRUE(contains(project_.build().err, "submodules = false"));
  use_git(lib_.file_url(), "submodules = false");
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(std::filesystem::is_empty(tree_file("deps/good")));
}

TEST_F(Submodules, ListBringsThoseAtOrBelowItsPaths) {
  for (const std::string path : {"deps/good", "./deps/", "deps/good/inner"}) {
    use_git(lib_.file_url(), "submodules = ['" + path + "']");
    EXPECT_EQ(project_.run().out, "1\n");
    EXPECT_TRUE(has("deps/good/good.h") && has("deps/good/inner/inner.h")) << path;
  }
  use_git(lib_.file_url(), "submodules = ['deps/god']");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, "deps/good"));
}

TEST_F(Submodules, AnotherChoiceKeepsTheLockedCommitAndIsRefusedUnderLocked) {
  use_git(lib_.file_url(), "submodules = false");
  EXPECT_EQ(project_.run().out, "1\n");
  lib_.commit_printing(2);
  use_git(lib_.file_url(), "submodules = ['deps']");
  EXPECT_TRUE(refused(project_.build({"--locked"}), "PKG0011"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(has("deps/good/good.h"));
  EXPECT_TRUE(contains(project_.read("tenon.lock"), "submodules = [\"deps\"]"));
  forget_cache();
  EXPECT_EQ(project_.run({"--locked"}).out, "1\n");
}

TEST_F(Submodules, WithNoneGitsOwnArchiveServesInADistdir) {
  use_git(lib_.file_url(), "submodules = false");
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  project_.write("../dist/" + commit_ + ".sha256", "a checksum");
  lib_.git({"archive", "--prefix=lib/", "--output", project_.path("../dist/" + commit_ + ".tar.gz"), "HEAD"});
  std::filesystem::remove_all(lib_.folder());
  forget_cache();
  EXPECT_EQ(project_.run({"--offline", "--locked", "--distdir", "../dist"}).out, "1\n");
}

TEST_F(Submodules, GitlinkThatGitmodulesLacksIsAnEmptyFolder) {
  lib_.git({"config", "--file", ".gitmodules", "--remove-section", "submodule.dead"});
  lib_.commit();
  use_git(lib_.file_url());
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(std::filesystem::is_empty(tree_file("dead")));
}

TEST_F(Submodules, AddWritesTheKey) {
  const Words add{"add", "--vendor", "--git", lib_.file_url()};
  for (const Words& more :
       {Words{"--no-submodules", "none"}, Words{"--submodule", "deps", "--submodule", "deps/good", "some"}}) {
    Words words = add;
    words.insert(words.end(), more.begin(), more.end());
    EXPECT_EQ(project_.tenon(words).status, 0);
  }
  EXPECT_TRUE(contains(project_.read("tenon.toml"), "submodules = false }"));
  EXPECT_TRUE(contains(project_.read("tenon.toml"), R"(submodules = ["deps", "deps/good"] })"));
}

TEST_F(Submodules, KeyIsOnlyForGitAndTakesOnlyPaths) {
  for (const std::string& keys :
       Words{"path = '.', submodules = false", "git = 'file:///a', submodules = 'deps'",
             "git = 'file:///a', submodules = ['../a']"}) {
    use_tree(keys);
    EXPECT_TRUE(refused(project_.build(), "PKG0002")) << keys;
  }
}

}  // namespace
}  // namespace tenon::test
