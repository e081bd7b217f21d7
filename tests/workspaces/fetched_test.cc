// Packages inside a repository or an archive, and the one lock.

#include <gtest/gtest.h>

#include "fetch/sources.h"
#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

// A workspace whose `net` gives `value` plus two.
Files monorepo(const std::string& value) {
  return {
      {"tenon.toml",
       "[workspace]\nmembers = ['libs/*']\n[workspace.dependencies]\nutil = { path = 'libs/util' "
       "}\n[defaults]\nsources = ['*.c']\ndefines = ['TWO=2']\n"},
      {"libs/util/tenon.toml", "[package]\nname = 'util'\n[native]\ninclude = ['.']\n"},
      {"libs/util/util.c", "int util(void) { return " + value + "; }\n"},
      {"libs/net/tenon.toml",
       "[package]\nname = 'net'\n[dependencies]\nutil = { workspace = true }\n[native]\ninclude = ['.']\n"},
      {"libs/net/net.c", "int util(void);\nint net(void) { return util() + TWO; }\n"}};
}

std::string entry(const std::string& name, const Repo& repo) {
  return name + " = { git = '" + repo.file_url() + "', subdir = 'libs/" + name + "' }\n";
}

TEST_F(Fetching, SubdirNamesAMemberOfAFetchedWorkspace) {
  Repo all = repo();
  all.commit(monorepo("40"));
  use_packages(entry("net", all), "net");
  EXPECT_EQ(project_.run().out, "42\n");
  use_packages("net = { git = '" + all.file_url() + "', subdir = 'libs/ne' }", "net");
  EXPECT_TRUE(contains(project_.run().err, "did you mean `libs/net`"));
  use_packages("net = { git = '" + all.file_url() + "' }", "net");
  EXPECT_TRUE(contains(project_.run().err, "`subdir`"));
}

TEST_F(Fetching, SubdirWorksInAnArchive) {
  std::vector<Entry> members;
  for (const auto& [path, text] : monorepo("1")) {
    members.push_back({"all-1.0/" + path, text});
  }
  write_archive(project_.path("../all.tar.gz"), members);
  use_packages("net = { path = '../all.tar.gz', subdir = 'libs/net' }", "net");
  EXPECT_EQ(project_.run().out, "3\n");
}

TEST_F(Fetching, PackagesOfOneRepositoryShareACommitAndMoveTogether) {
  Repo all = repo();
  const std::string first = all.commit(monorepo("40"));
  use_packages(entry("net", all), "net");
  ASSERT_EQ(project_.run().out, "42\n");
  const std::string second = all.commit(monorepo("50"));
  use_packages(entry("util", all) + entry("net", all), "net");
  EXPECT_EQ(project_.run().out, "42\n");
  EXPECT_EQ(count_of(project_.read("tenon.lock"), first), 2);
  ASSERT_EQ(project_.tenon({"update", "net"}).status, 0);
  EXPECT_EQ(count_of(project_.read("tenon.lock"), second), 2);
  EXPECT_EQ(project_.run().out, "52\n");
}

TEST_F(Fetching, LockHoldsOptionalDependenciesWhetherOrNotTheyAreOn) {
  const Repo inner = package("inner", "1");
  const Repo outer =
      package("outer", "2", "[dependencies]\ninner = { git = '" + web().url("inner") + "', tag = 'v1' }");
  project_.extend_manifest("[dependencies]\nouter = { git = '" + outer.file_url() +
                           "', tag = 'v1', optional = true }");
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_FALSE(project_.has("tenon.lock"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  const std::string lock = project_.read("tenon.lock");
  EXPECT_TRUE(contains(lock, "inner"));
  EXPECT_EQ(project_.build({"--locked"}).status, 0);
  EXPECT_EQ(project_.build({"--locked", "--offline", "--features", "outer"}).status, 0);
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_EQ(project_.read("tenon.lock"), lock);
}

TEST_F(Workspace, MembersShareOneLockAtTheTop) {
  Repo all{project_.path("../all")};
  const std::string commit = all.commit(monorepo("1"));
  top(entry("util", all));
  extend("libs/base", "[dependencies]\nutil = { workspace = true }");
  ASSERT_EQ(in("libs/base", "build").status, 0);
  all.commit(monorepo("2"));
  ASSERT_EQ(in("apps/app", "build").status, 0);
  EXPECT_TRUE(contains(project_.read("tenon.lock"), commit));
  EXPECT_FALSE(project_.has("libs/base/tenon.lock"));
}

}  // namespace
}  // namespace tenon::test
