// tenon.lock, packages from git and URLs, and the options and tables that decide which source is taken.

#include "fetch/sources.h"

namespace tenon::test {
namespace {

class Lock : public Fetching {
 protected:
  std::string at_v1(const std::string& name) {
    return name + " = { git = '" + web().url(name) + "', tag = 'v1' }\n";
  }
  [[nodiscard]] std::string lock() const { return project_.read("tenon.lock"); }

  void edit_lock(const std::string& from, const std::string& to) {
    std::string text = lock();
    project_.write("tenon.lock", text.replace(text.find(from), from.size(), to));
  }
};

TEST_F(Lock, HoldsAVersionTheCommitAndAHashOfTheContent) {
  const std::string commit = repo().commit({{"a.txt", "a\n"}, {"src/b.c", "b\n"}});
  use_git(web().url("lib"), "branch = 'main'");
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  for (const std::string& line :
       Words{"version = 1", "[[package]]", "name = \"tree\"", "kind = \"native\"", "of = \"app\"",
             "git = \"" + web().url("lib") + "\"", "branch = \"main\"", "commit = \"" + commit + "\"",
             "hash = \"h1:08jmLY2HcXqfOA3Nmd3sMlN9H9RKcQm+LoHKrDt7L68=\""}) {
    EXPECT_TRUE(contains(lock(), line + "\n"));
  }
}

TEST_F(Lock, IsSortedAndStableAndHoldsIndirectPackages) {
  package("inner", "7");
  package("zeta", "inner() + 1", "[dependencies]\n" + at_v1("inner"));
  package("alpha", "0");
  use_packages(at_v1("zeta") + at_v1("alpha"), "zeta");
  EXPECT_EQ(project_.run().out, "8\n");
  const std::string first = lock();
  EXPECT_LT(first.find("\"alpha\""), first.find("\"inner\""));
  EXPECT_LT(first.find("\"inner\""), first.find("\"zeta\""));

  const auto written = std::filesystem::last_write_time(project_.path("tenon.lock"));
  use_packages(at_v1("alpha") + at_v1("zeta"), "zeta");
  EXPECT_EQ(project_.build_report().ran("resolve"), Words{});
  EXPECT_EQ(std::filesystem::last_write_time(project_.path("tenon.lock")), written);
  project_.remove("tenon.lock");
  EXPECT_EQ(project_.build().status, 0);
  EXPECT_EQ(lock(), first);
}

TEST_F(Lock, BuildNeverMovesABranchAndUpdateMovesOnlyWhatIsNamed) {
  Repo one = package("one", "1");
  Repo two = package("two", "2");
  use_packages("one = { git = '" + one.file_url() + "' }\ntwo = { git = '" + two.file_url() + "' }", "one");
  EXPECT_EQ(project_.run().out, "1\n");
  const std::string first = lock();
  one.commit({{"lib.c", "int one(void) { return 10; }\n"}});
  const std::string later = two.commit();
  forget_cache();
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(lock(), first);

  EXPECT_EQ(count_of(project_.tenon({"update", "one"}).text(), "Updated"), 1U);
  EXPECT_TRUE(lacks(lock(), later));
  EXPECT_EQ(project_.run().out, "10\n");
  EXPECT_TRUE(contains(project_.tenon({"update"}).text(), "Updated two"));
  EXPECT_TRUE(contains(lock(), later));
  EXPECT_TRUE(lacks(project_.tenon({"update"}).text(), "Updated"));
  EXPECT_TRUE(contains(project_.tenon({"update", "onr"}).err, "did you mean `one`"));
}

TEST_F(Lock, FromANewerTenonIsRefusedAndLeftAlone) {
  package("one", "1");
  use_packages(at_v1("one"), "one");
  const std::string newer = "version = 99\n\n[[package]]\nname = \"one\"\nnovelty = true\n";
  project_.write("tenon.lock", newer);
  EXPECT_TRUE(refused(project_.build(), "PKG0009"));
  EXPECT_TRUE(refused(project_.tenon({"update"}), "PKG0009"));
  EXPECT_EQ(lock(), newer);
}

TEST_F(Lock, ContentThatDiffersFromItIsRefusedOnAWarmOrColdCache) {
  repo().commit({{"a.txt", "a\n"}, {"src/b.c", "b\n"}});
  use_git(web().url("lib"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  edit_lock("h1:08jm", "h1:AAAA");
  EXPECT_TRUE(refused(project_.build(), "PKG0008"));
  forget_cache();
  EXPECT_TRUE(refused(project_.build(), "PKG0008"));
  EXPECT_TRUE(contains(lock(), "h1:AAAA"));
}

TEST_F(Lock, LockedRefusesOneThatIsAbsentShortOrHasASurplus) {
  package("one", "1");
  package("two", "2");
  use_packages(at_v1("one"), "one");
  EXPECT_TRUE(refused(project_.build({"--locked"}), "PKG0011"));
  EXPECT_FALSE(project_.has("tenon.lock"));
  ASSERT_EQ(project_.build().status, 0);
  use_packages(at_v1("one") + at_v1("two"), "one");
  EXPECT_TRUE(refused(project_.build({"--locked"}), "PKG0011"));
  ASSERT_EQ(project_.build().status, 0);
  use_packages(at_v1("one"), "one");
  EXPECT_TRUE(refused(project_.build({"--locked"}), "PKG0011"));
  EXPECT_TRUE(contains(lock(), "\"two\""));
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_TRUE(lacks(lock(), "\"two\""));
}

TEST_F(Lock, SecondCheckoutBuildsWithTheServerStoppedAndAnEmptyCacheNamesWhatToFetch) {
  package("inner", "7");
  write_archive(served_ / "lib.zip", {{"top/main.c", program_printing("inner()", "int inner(void);")}});
  use_url(web().url("lib.zip"), "sha256:" + sha256_of(served_ / "lib.zip"));
  project_.extend_manifest("[dependencies]\n" + at_v1("inner"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  web().stop();

  Project second;
  second.use_cache(project_.cache());
  for (const char* file : {"tenon.toml", "tenon.lock"}) second.write(file, project_.read(file));
  EXPECT_EQ(second.run({"--offline", "--locked"}).out, "7\n");

  forget_cache();
  const Result result = project_.build({"--offline", "--locked"});
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(line_with(result.err, "error["), web().url("inner")));
  EXPECT_TRUE(contains(result.err, "tenon fetch"));
}

TEST_F(Lock, DistdirGivesAGitSourceAsAnArchiveNamedForItsCommit) {
  Repo lib = repo();
  const std::string commit = lib.commit_printing(1);
  use_git(web().url("lib"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  const Path archive = project_.path("../dist/lib-" + commit + ".tar.gz");
  write_file(archive, "");
  lib.git({"archive", "--prefix=lib/", "--output", archive, "HEAD"});
  forget_cache();
  EXPECT_EQ(project_.run({"--offline", "--locked", "--distdir", "../dist"}).out, "1\n");

  write_archive(archive, {{"lib/main.c", program_printing("2")}});
  forget_cache();
  const Result result = project_.build({"--offline", "--distdir", "../dist"});
  EXPECT_TRUE(refused(result, "PKG0008"));
  EXPECT_TRUE(contains(line_with(result.err, "error["), archive.filename().string()));
  EXPECT_TRUE(lacks(result.err, "tenon update"));

  write_file(archive, "no archive");
  EXPECT_TRUE(
      contains(project_.build({"--offline", "--distdir", "../dist"}).err, archive.filename().string()));
}

using Package = Lock;

TEST_F(Package, MayComeFromAUrlAndHaveTreesOfItsOwn) {
  repo().commit({{"lib.c", "int one(void) { return 7; }\n"}});
  write_archive(served_ / "one.tar.gz", {{"top/tenon.toml",
                                          "[package]\nname = 'one'\n[native]\nsources = ['@lib/*.c']\n"
                                          "[native.vendor]\nlib = { git = '" +
                                              web().url("lib") + "' }\n"}});
  use_packages("one = { url = '" + web().url("one.tar.gz") +
                   "', hash = 'sha256:" + sha256_of(served_ / "one.tar.gz") + "' }",
               "one");
  EXPECT_EQ(project_.run().out, "7\n");
  EXPECT_TRUE(contains(lock(), "of = \"one\""));
}

TEST_F(Package, ThatWasFetchedCannotNameFilesOfThisMachine) {
  const Repo inner = package("inner", "7");
  const std::string hash = archive_printing(1);
  const std::string tree = "include = ['@t']\n[native.vendor]\nt = { ";
  int count = 0;
  for (const std::string& tables :
       {"[dependencies]\ninner = { path = '" + inner.folder().string() + "' }",
        "[dependencies]\ninner = { git = '" + inner.file_url() + "' }",
        tree + "path = '" + inner.folder().string() + "' }", tree + "path = '../../../served/inner' }",
        tree + "git = '" + inner.folder().string() + "' }",
        tree + "git = 'FILE:" + inner.folder().string() + "' }",
        tree + "url = ['" + web().url("absent") + "', 'file://" + served_.string() +
            "/lib.tar.gz'], hash = '" + hash + "' }"}) {
    const std::string name = "p" + std::to_string(++count);
    package(name, "1", tables);
    use_packages(at_v1(name), name);
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "PKG0004") || refused(result, "PKG0002")) << tables;
  }
}

TEST_F(Package, RepositoryWithoutAManifestIsPointedToVendor) {
  repo("one").commit_printing(1);
  use_packages("one = { git = '" + web().url("one") + "' }", "one");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0006") || refused(result, "PKG0004"));
  EXPECT_TRUE(contains(result.err, "vendor"));
}

class Conflict : public Lock {
 protected:
  Conflict() {
    inner_.commit({{"lib.c", "int inner(void) { return 2; }\n"}});
    inner_.git({"tag", "v2"});
    package("left", "inner()", "[dependencies]\n" + at_v1("inner"));
  }

  void ask_also_for(const std::string& keys) {
    package("right", "inner()", "[dependencies]\ninner = { " + keys + " }");
    use_packages(at_v1("left") + at_v1("right"), "left");
  }

  Repo inner_ = package("inner", "1");
};

TEST_F(Conflict, ShowsBothChainsAndAnOverrideSettlesIt) {
  const std::string keys = "git = '" + web().url("inner") + "', tag = 'v2'";
  ask_also_for(keys);
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0005"));
  for (const char* part : {"left", "right", "v1", "v2", "[override]", "inner = { git = "})
    EXPECT_TRUE(contains(result.err, part));

  project_.extend_manifest("[override]\ninner = { " + keys + " }");
  EXPECT_EQ(project_.run().out, "2\n");
  EXPECT_EQ(count_of(lock(), "name = \"inner\""), 1U);
}

TEST_F(Conflict, OverrideMayBeAFolder) {
  ask_also_for("git = '" + web().url("inner") + "', branch = 'main'");
  project_.neighbour("inner", "[native]\nsources = ['*.c']");
  project_.write("../inner/lib.c", "int inner(void) { return 3; }\n");
  project_.extend_manifest("[override]\ninner = { path = '../inner' }");
  EXPECT_EQ(project_.run().out, "3\n");
  EXPECT_TRUE(lacks(web().log(), "/inner/"));
}

TEST_F(Conflict, IsNoneBetweenTwoSpellingsOfOneUrl) {
  ask_also_for("git = '" + web().url("inner/") + "', tag = 'v1'");
  EXPECT_EQ(project_.run().out, "1\n");
}

}  // namespace
}  // namespace tenon::test
