// Trees from git: each transport and kind of revision, submodules, and repositories that cannot be used.

#include <csignal>
#include <filesystem>

#include "fetch/sources.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

class Git : public Fetching {
 protected:
  void expect_refused(const std::string& code, const std::string& words) {
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, code));
    EXPECT_TRUE(contains(result.err, words));
  }

  // Commits a top folder that git's own commands would not make. Each line is as `git mktree` takes it.
  void commit_raw_tree(const std::string& lines) {
    lib_.git({"update-ref", "HEAD", lib_.git({"commit-tree", "-m", "Raw", raw_tree(lines)})});
  }

  std::string raw_tree(const std::string& lines) {
    return output_of(
        {.words = {"sh", "-c", "printf %s \"$0\" | git mktree", lines}, .folder = lib_.folder()});
  }

  [[nodiscard]] std::vector<Path> packs() const {
    std::vector<Path> files = files_below(project_.cache() / "git");
    std::erase_if(files, [](const Path& file) { return file.extension() != ".pack"; });
    return files;
  }

  Repo lib_ = repo();
};

// "old" servers speak version 0 of the protocol, and give no commit that is not at a ref.
class Transport : public Git, public testing::WithParamInterface<std::string> {
 protected:
  std::string url_of(const std::string& name) {
    if (GetParam() == "file") return "file://" + (served_ / name).string();
    if (GetParam() != "ssh") return web().url(GetParam() == "old_http" ? "old/" + name : name);
    if (!ssh_) {
      ssh_.emplace();
      project_.set_env("GIT_SSH_COMMAND", ssh_->client("IdentityFile " + ssh_->key().string()));
    }
    return ssh_->url(served_ / name);
  }

 private:
  std::optional<SshServer> ssh_;
};

INSTANTIATE_TEST_SUITE_P(Each, Transport, testing::Values("file", "http", "old_http", "ssh"), parameter_name);

TEST_P(Transport, GivesEachKindOfRevision) {
  const std::string first = lib_.commit_printing(1);
  const std::string second = lib_.commit_printing(2);
  const std::string tagged = lib_.commit_printing(3);
  lib_.git({"tag", "--annotate", "--message=Release", "v1"});
  lib_.commit_printing(4);
  lib_.git({"branch", "stable"});
  lib_.commit_printing(5);

  use_git(url_of("lib"), "tag = 'v1'");
  EXPECT_EQ(project_.run().out, "3\n");
  EXPECT_TRUE(contains(project_.read("tenon.lock"), tagged));
  use_git(url_of("lib"), "branch = 'stable'");
  EXPECT_EQ(project_.run().out, "4\n");
  use_git(url_of("lib"));
  EXPECT_EQ(project_.run().out, "5\n");
  use_git(url_of("lib"), "rev = '" + second.substr(0, 7) + "'");
  EXPECT_EQ(project_.run().out, "2\n");
  forget_cache();
  use_git(url_of("lib"), "rev = '" + first + "'");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_P(Transport, KeepsTheLockedCommitOfAMovedTagEvenOnAColdCache) {
  const std::string old_commit = lib_.commit_printing(1);
  lib_.git({"tag", "v1"});
  use_git(url_of("lib"), "tag = 'v1'");
  EXPECT_EQ(project_.run().out, "1\n");
  const std::string new_commit = lib_.commit_printing(2);
  lib_.git({"tag", "--force", "v1"});
  forget_cache();
  EXPECT_EQ(project_.run().out, "1\n");

  const std::string moved = line_with(project_.tenon({"update", "tree"}).text(), "Updated");
  EXPECT_TRUE(contains(moved, "tree " + old_commit.substr(0, 7)));
  EXPECT_TRUE(contains(moved, "-> " + new_commit.substr(0, 7)));
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_P(Transport, SaysWhereTheTagWentWhenTheLockedCommitIsGone) {
  lib_.commit_printing(1);
  lib_.git({"tag", "v1"});
  use_git(url_of("lib"), "tag = 'v1'");
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  const std::string new_commit = lib_.rewrite(2, "v1");
  forget_cache();
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0008"));
  EXPECT_TRUE(contains(result.err, "tag 'v1' was moved, and now points to " + new_commit));
  EXPECT_TRUE(contains(result.err, "tenon update"));
}

TEST_P(Transport, FetchesNestedSubmodulesAtTheirRecordedCommits) {
  Repo inner = repo("inner");
  const std::string recorded = inner.commit({{"inner.c", "int inner(void) { return 7; }\n"}});
  inner.commit({{"inner.c", "int inner(void) { return 8; }\n"}});
  Repo middle = repo("middle");
  middle.stage_submodule("deep/inner", url_of("inner"), recorded);
  lib_.stage_submodule("third party", "../middle", middle.commit());
  lib_.commit({{"main.c", program_printing("inner()", "int inner(void);")}});
  use_git(url_of("lib"));
  EXPECT_EQ(project_.run().out, "7\n");
}

TEST_P(Transport, NamesWhatIsMissing) {
  lib_.commit_printing(1);
  lib_.git({"tag", "v1.2"});
  use_git(url_of("lib"), "tag = '1.2'");
  expect_refused("PKG0006", "did you mean 'v1.2'");
  use_git(url_of("lib"), "tag = 'main'");
  expect_refused("PKG0006", "branch = \"main\"");
  use_git(url_of("lib"), "rev = '" + std::string(40, 'a') + "'");
  expect_refused("PKG0006", "no commit aaaaaaa");
  use_git(url_of("absent"));
  EXPECT_TRUE(unreachable(project_.build()));
  EXPECT_FALSE(project_.has("tenon.lock"));
}

TEST_F(Git, FilesAreAsCommittedWhateverAttributesAndSettingsSay) {
  write_file(lib_.folder() / "run.sh", "#!/bin/sh\n");
  fs::permissions(lib_.folder() / "run.sh", fs::perms::owner_exec, fs::perm_options::add);
  fs::create_symlink("notes.txt", lib_.folder() / "link");
  lib_.commit({{"main.c", program_printing("1")}, {"notes.txt", "$Id$\n"}});
  lib_.commit({{".gitattributes", "*.txt text eol=crlf ident export-ignore\n"}});
  project_.write("../home/.gitconfig", "[core]\nautocrlf = true\n");
  use_git(web().url("lib"));
  ASSERT_EQ(project_.build().status, 0);
  EXPECT_EQ(read_file(tree_file("notes.txt")), "$Id$\n");
  EXPECT_EQ(fs::read_symlink(tree_file("link")), "notes.txt");
  EXPECT_EQ(run({tree_file("run.sh")}).status, 0);
  EXPECT_FALSE(fs::exists(tree_file(".git")));
}

TEST_F(Git, HistoryIsNotFetched) {
  std::string noise;
  while (noise.size() < 200'000) noise += unique_word();
  lib_.commit({{"main.c", noise}});
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  EXPECT_EQ(project_.run().out, "1\n");
  ASSERT_EQ(packs().size(), 1U);
  EXPECT_LT(fs::file_size(packs().front()), 2000U);
}

TEST_F(Git, ShortRevisionIsFoundAtAServerThatFilters) {
  const std::string first = lib_.commit_printing(1);
  lib_.commit_printing(2);
  lib_.git({"config", "uploadpack.allowFilter", "true"});
  use_git(web().url("lib"), "rev = '" + first.substr(0, 9) + "'");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, ShallowCloneIsASourceToo) {
  lib_.commit_printing(1);
  lib_.commit_printing(2);
  lib_.git({"clone", "--quiet", "--depth=1", lib_.file_url(), "../shallow"});
  for (const std::string& url : {"file://" + (served_ / "shallow").string(), web().url("shallow")}) {
    forget_cache();
    use_git(url);
    EXPECT_EQ(project_.run().out, "2\n");
  }
}

TEST_F(Git, RedirectIsFollowedAndACutPackIsFetchedAgain) {
  lib_.commit_printing(1);
  use_git(web().url("moved/cut-1/lib"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, StalledOrKilledFetchLeavesNothingThatIsTrusted) {
  lib_.commit_printing(1);
  use_git(web().url("held/lib"));
  web().hold();
  Process build = project_.start("build");
  web().wait_until_holding();
  build.send(SIGKILL);
  build.wait();
  project_.set_env("TENON_FETCH_TIMEOUT", "1");
  const Result stalled = project_.build();
  EXPECT_TRUE(unreachable(stalled));
  EXPECT_TRUE(contains(stalled.err, "timed out"));
  web().release();
  project_.set_env("TENON_FETCH_TIMEOUT", "30");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, RepositoryInTheCacheServesOfflineAndIsRepairedWhenDamaged) {
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  const auto keep_only_the_repository = [&] {
    const Path repositories = project_.cache() / "git";
    forget_cache();
    fs::create_directories(project_.cache());
    fs::rename(repositories, project_.cache() / "git");
  };
  keep_only_the_repository();
  EXPECT_EQ(project_.run({"--offline"}).out, "1\n");

  const Path pack = packs().at(0).lexically_relative(project_.cache());
  const std::string whole = read_file(project_.cache() / pack);
  std::string altered = whole;
  altered[altered.size() - 40] ^= 1;
  for (const std::string& damaged : {altered, whole.substr(0, whole.size() / 2)}) {
    keep_only_the_repository();
    fs::remove(project_.cache() / pack);
    write_file(project_.cache() / pack, damaged);
    EXPECT_EQ(project_.run().out, "1\n");
  }
}

TEST_F(Git, RepositoriesAreCountedAndEvicted) {
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  ASSERT_EQ(project_.tenon({"fetch"}).status, 0);
  const auto bytes = [&] {
    return std::stoul(Report{project_.tenon({"cache", "stats", "--json"})}.only("cache")["bytes"]);
  };
  const auto before = bytes();
  write_file(packs().at(0).parent_path() / "ballast", std::string(100'000, 'x'));
  EXPECT_GT(bytes(), before);
  EXPECT_EQ(project_.tenon({"cache", "gc", "--limit", "0"}).status, 0);
  EXPECT_TRUE(fs::is_empty(project_.cache() / "git"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, TwoProjectsShareOneRepositoryBesideEviction) {
  lib_.commit_printing(1);
  use_git(web().url("held/lib"));
  Project second;
  second.use_cache(project_.cache());
  second.set_env("GIT_CONFIG_NOSYSTEM", "1");
  second.write("tenon.toml", project_.read("tenon.toml"));
  web().hold();
  Process one = project_.start("run");
  Process other = second.start("run");
  web().wait_until_holding();
  EXPECT_EQ(project_.tenon({"cache", "gc", "--limit", "0"}).status, 0);
  web().release();
  EXPECT_EQ(one.wait().out, "1\n");
  EXPECT_EQ(other.wait().out, "1\n");
  EXPECT_EQ(count_of(web().log(), "holding"), 1U);
}

TEST_F(Git, ServerThatInsistsOnMultiAckIsASourceToo) {
  lib_.commit_printing(1);
  use_git(web().url("azure/lib"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, BusyServerIsAskedAgainAndARedirectLoopEnds) {
  lib_.commit_printing(1);
  use_git(web().url("busy-1/lib"));
  EXPECT_EQ(project_.tenon({"fetch"}).status, 0);
  use_git(web().url("loop/lib"));
  expect_refused("PKG0007", "redirects more than 10 times");
}

TEST_F(Git, WebPageInPlaceOfARepositoryIsNamed) {
  write_file(served_ / "page/info/refs", "<html>Sign in</html>\n");
  use_git(web().url("page"), "tag = 'v1'");
  expect_refused("PKG0007", "web page");
}

TEST_F(Git, MachineWithoutGitIsToldSo) {
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  project_.set_env("PATH", project_.path("../nothing"));
  const Result result = project_.tenon({"fetch"});
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "install git"));
  EXPECT_TRUE(contains(project_.tenon({"doctor"}).out, "install git"));
}

TEST_F(Git, RepositoryOfAHookThatStartedTenonIsLeftAlone) {
  lib_.commit_printing(1);
  const Path own = repo("own").folder() / ".git";
  const std::vector<Path> before = files_below(own);
  project_.set_env("GIT_DIR", own);
  project_.set_env("GIT_WORK_TREE", own.parent_path());
  project_.set_env("GIT_OBJECT_DIRECTORY", own / "objects");
  project_.set_env("GIT_NAMESPACE", "other");
  for (const std::string& url : {lib_.file_url(), web().url("lib")}) {
    forget_cache();
    use_git(url);
    EXPECT_EQ(project_.run().out, "1\n");
  }
  EXPECT_EQ(files_below(own), before);
}

TEST_F(Git, SettingsForTheUsersOwnRepositoriesChangeNothing) {
  lib_.commit_printing(1);
  project_.write("../home/template/config", "not a setting\n");
  project_.write(
      "../home/.gitconfig",
      "[init]\ntemplateDir = ~/template\ndefaultObjectFormat = sha256\n[safe]\nbareRepository = explicit\n"
      "[fetch]\nunpackLimit = 1000\nprune = true\npruneTags = true\n[gc]\nauto = 1\n[transfer]\nfsckObjects "
      "= true\n");
  project_.set_env("GIT_DEFAULT_HASH", "sha256");
  project_.set_env("GIT_TRACE", "1");
  use_git(web().url("lib"));
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Git, RepositoryInAFormatThatCannotBeReadIsNamedAsSuch) {
  lib_.git({"init", "--quiet", "--object-format=sha256", "../wide"});
  lib_.git({"-C", "../wide", "commit", "--quiet", "--allow-empty", "--message=One"});
  for (const std::string& url : {"file://" + (served_ / "wide").string(), web().url("wide")}) {
    use_git(url);
    expect_refused("PKG0007", "SHA-256");
  }
  lib_.commit_printing(1);
  lib_.git({"config", "core.repositoryFormatVersion", "1"});
  lib_.git({"config", "extensions.ofTheFuture", "true"});
  use_git(lib_.file_url());
  expect_refused("PKG0007", "install a git that knows its format");
}

TEST_F(Git, SubmoduleUrlIsNeverACommandOrAnOption) {
  const std::string touch = "touch " + project_.path("../marker").string();
  project_.write("../home/.gitconfig", "[protocol]\nallow = always\n");
  use_git(web().url("lib"));
  for (const std::string& url : {"ext::" + touch, "--upload-pack=a:b;" + touch}) {
    lib_.git({"config", "--file", ".gitmodules", "submodule.sub.path", "sub"});
    lib_.git({"config", "--file", ".gitmodules", "--", "submodule.sub.url", url});
    lib_.git({"update-index", "--add", "--cacheinfo", "160000," + std::string(40, 'a') + ",sub"});
    lib_.commit();
    expect_refused("PKG0002", "submodule 'sub'");
  }
  EXPECT_FALSE(project_.has("../marker"));
}

TEST_F(Git, LfsPointerIsNamed) {
  lib_.commit({{"data/table.c", "version https://git-lfs.github.com/spec/v1\noid sha256:" +
                                    std::string(64, '0') + "\nsize 9\n"}});
  use_git(lib_.file_url());
  expect_refused("PKG0013", "'data/table.c' is a Git LFS pointer");
}

TEST_F(Git, LinkThatLeavesTheTreeIsRefused) {
  project_.write("../marker", "untouched");
  fs::create_symlink(project_.path("../marker"), lib_.folder() / "alias.h");
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  expect_refused("PKG0013", "alias.h");
}

TEST_F(Git, NamesThatNoCheckoutMayHoldAreRefused) {
  fs::create_symlink(project_.path(".."), lib_.folder() / "door");
  lib_.commit({{"sub/marker", "overwritten"}});
  const std::string folder = "040000 tree " + lib_.git({"rev-parse", "HEAD:sub"}) + "\t";
  const std::string door = "120000 blob " + lib_.git({"rev-parse", "HEAD:door"}) + "\tdoor\n";
  use_git(lib_.file_url());
  for (const std::string& name : Words{"..", ".Git", "door"}) {
    commit_raw_tree(door + folder + name + "\n");
    expect_refused("PKG0013", "'" + name + "'");
    EXPECT_FALSE(project_.has("../marker"));
  }
}

TEST_F(Git, CommitOfMillionsOfEntriesIsRefusedAtOnce) {
  lib_.commit_printing(1);
  std::string lines;
  std::string tree = lib_.git({"rev-parse", "HEAD^{tree}"});
  for (int depth = 0; depth < 5; ++depth, tree = raw_tree(lines)) {
    lines.clear();
    for (int index = 0; index < 100; ++index)
      lines += "040000 tree " + tree + "\t" + std::to_string(index) + "\n";
  }
  commit_raw_tree(lines);
  use_git(lib_.file_url());
  expect_refused("PKG0013", "2000000 entries");
}

TEST_F(Git, SubmoduleOfARemoteRepositoryCannotBeLocal) {
  Repo local = repo("local");
  const std::string commit = local.commit_printing(1);
  use_git(web().url("lib"));
  for (const std::string& url :
       {local.file_url(), local.folder().string(), "../.." + local.folder().string()}) {
    lib_.stage_submodule("sub", url, commit);
    lib_.commit();
    expect_refused("PKG0013", "submodule 'sub'");
  }
}

TEST_F(Git, SubmoduleThatCannotBeFetchedIsNeverLeftEmpty) {
  lib_.stage_submodule("sub", "../absent", std::string(40, 'a'));
  lib_.commit_printing(1);
  use_git(web().url("lib"));
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "submodule 'sub'"));

  lib_.git({"config", "--file", ".gitmodules", "submodule.sub.update", "none"});
  lib_.commit();
  EXPECT_EQ(project_.run().out, "1\n");
}

}  // namespace
}  // namespace tenon::test
