// Archives at URLs: hashes, mirrors, servers that misbehave, and machines without a network.

#include <csignal>

#include <filesystem>

#include "fetch/sources.h"

namespace tenon::test {
namespace {

class Download : public Fetching {
 protected:
  std::string hash_ = archive_printing(1);
};

TEST_F(Download, IsDoneOnceForAllProjectsOfAUser) {
  use_url(web().url("lib.tar.xz"), archive_printing(7, "lib.tar.xz"));
  const Report first = project_.build_report();
  EXPECT_EQ(first.ran("fetch").size(), 1U);
  EXPECT_EQ(first.ran("unpack").size(), 1U);
  EXPECT_FALSE(project_.has("tenon.lock"));

  Project second;
  second.use_cache(project_.cache());
  second.write("tenon.toml", project_.read("tenon.toml"));
  EXPECT_EQ(second.build_report().ran(), Words{});
  EXPECT_EQ(second.run().out, "7\n");
  EXPECT_EQ(web().log(), "GET /lib.tar.xz\n");
}

TEST_F(Download, OfAFileUrlWorksOffline) {
  use_url("file://" + served_.string() + "/a%20b.zip", archive_printing(7, "a b.zip"));
  EXPECT_EQ(project_.run({"--offline"}).out, "7\n");
}

TEST_F(Download, OfTwoTreesRunsSideBySide) {
  write_archive(served_ / "other.zip", {{"top/other.c", "int other;\n"}});
  project_.manifest("[native.vendor]\none = { url = '" + web().url("paired/lib.tar.gz") + "', hash = '" +
                    hash_ + "' }\ntwo = { url = '" + web().url("paired/other.zip") + "', hash = 'sha256:" +
                    sha256_of(served_ / "other.zip") + "' }\n[bin.app]\nsources = ['@one/*.c', '@two/*.c']");
  EXPECT_EQ(project_.run({"-j", "2"}).out, "1\n");
}

TEST_F(Download, ShowsProgressOnATerminal) {
  use_url(web().url("held/lib.tar.gz"), hash_);
  web().hold();
  project_.command().terminal = true;
  project_.set_env("TERM", "xterm");
  Process build = project_.start("build");
  build.wait_for_text(" B of " + std::to_string(read_file(served_ / "lib.tar.gz").size()) + " B");
  web().release();
  EXPECT_EQ(build.wait().status, 0);
}

TEST_F(Download, WithoutAHashIsRefusedWithTheHashOfWhatWasServed) {
  use_tree("url = '" + web().url("lib.tar.gz") + "'");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0002"));
  EXPECT_TRUE(contains(result.err, hash_));
  EXPECT_TRUE(contains(result.err, project_.place_of("url")));
}

TEST_F(Download, WithAWrongHashShowsBothAndKeepsNothing) {
  const std::string other = archive_printing(2, "other.tar.gz");
  use_url(web().url("other.tar.gz"), hash_);
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0008"));
  EXPECT_TRUE(contains(result.err, hash_));
  EXPECT_TRUE(contains(result.err, other));
  EXPECT_TRUE(contains(result.err, project_.place_of("url")));
  EXPECT_TRUE(nothing_stored_holds(read_file(served_ / "other.tar.gz")));
}

TEST_F(Download, NewUrlWithTheOldHashIsRefusedEvenOnAWarmCache) {
  use_url(web().url("lib.tar.gz"), hash_);
  EXPECT_EQ(project_.run().out, "1\n");
  archive_printing(2, "lib-2.tar.gz");
  use_url(web().url("lib-2.tar.gz"), hash_);
  EXPECT_TRUE(refused(project_.build(), "PKG0008"));
  EXPECT_EQ(project_.run({"--offline"}).out, "1\n");
  EXPECT_TRUE(refused(project_.build(), "PKG0008"));
}

TEST_F(Download, MirrorsAreTriedInOrder) {
  archive_printing(2, "wrong.tar.gz");
  use_tree("url = ['" + web().refusing_url("lib.tar.gz") + "', '" + web().url("absent.tar.gz") + "', '" +
           web().url("wrong.tar.gz") + "', '" + web().url("lib.tar.gz") + "', '" +
           web().url("unused.tar.gz") + "'], hash = '" + hash_ + "'");
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(web().log(), "GET /absent.tar.gz\nGET /wrong.tar.gz\nGET /lib.tar.gz\n");
}

TEST_F(Download, EveryMirrorThatFailedIsNamed) {
  use_tree("url = ['" + web().refusing_url("a.zip") + "', '" + web().url("b.zip") + "'], hash = '" + hash_ +
           "'");
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(line_with(result.err, "error["), "a.zip"));
  EXPECT_TRUE(contains(line_with(result.err, "404"), "b.zip"));
}

TEST_F(Download, PassingFaultsAreRetried) {
  use_url(web().url("busy-1/cut-1/lib.tar.gz"), hash_);
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(count_of(web().log(), "GET"), 3U);
}

TEST_F(Download, StalledServerTimesOutAndTheFailureIsNotKept) {
  use_url(web().url("held/lib.tar.gz"), hash_);
  web().hold();
  project_.set_env("TENON_FETCH_TIMEOUT", "1");
  const Result result = project_.build();
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(result.err, "timed out"));
  web().release();
  project_.set_env("TENON_FETCH_TIMEOUT", "30");
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Download, ThatIsKilledLeavesNothingThatIsTrusted) {
  use_url(web().url("held/lib.tar.gz"), hash_);
  web().hold();
  Process build = project_.start("build");
  web().wait_until_holding();
  build.send(SIGKILL);
  build.wait();
  EXPECT_TRUE(eventually([&] { return processes_with(hash_.substr(7)).empty(); }, std::chrono::seconds{5}));
  EXPECT_TRUE(unreachable(project_.build({"--offline"})));
  web().release();
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Download, PastTheSizeLimitIsRefusedAtOnce) {
  use_url(web().url("huge/lib.tar.gz"), hash_);
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0013"));
  EXPECT_TRUE(contains(result.err, "8 GiB"));
}

TEST_F(Download, FollowsRedirectsButNotForEver) {
  use_url(web().url("moved/moved/lib.tar.gz"), hash_);
  EXPECT_EQ(project_.run().out, "1\n");
  use_url(web().url("loop/lib.tar.gz"), hash_);
  EXPECT_TRUE(unreachable(project_.build()));
}

TEST_F(Download, FollowsNoRedirectToPlainHttpOrToAFile) {
  const WebServer secure{served_, "https"};
  project_.set_env("SSL_CERT_FILE", secure.certificate());
  use_url(secure.url("away/lib.tar.gz"), hash_);
  for (const std::string& target : {web().url(""), "file://" + served_.string() + "/"}) {
    secure.redirect_to(target);
    const Result result = project_.build();
    EXPECT_TRUE(unreachable(result));
    EXPECT_TRUE(contains(result.err, "redirects"));
  }
  EXPECT_EQ(web().log(), "");
}

TEST_F(Download, TakesTheBytesWhateverTheServerCallsThem) {
  use_url(web().url("encoded/lib.tar.gz"), hash_);
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Download, WebPageIsNamedAndItsHashIsNotOffered) {
  write_file(served_ / "login.html", "\n<!DOCTYPE html><title>Sign in</title>\n");
  const std::string url = web().url("moved/login.html");
  const std::string manifest = project_.read("tenon.toml");
  const auto expect_named = [&](const Result& result) {
    EXPECT_TRUE(refused(result, "PKG0013"));
    EXPECT_TRUE(contains(result.err, "web page"));
    EXPECT_TRUE(lacks(result.text(), sha256_of(served_ / "login.html")));
  };
  expect_named(project_.tenon({"add", "tree", "--vendor", "--url", url}));
  EXPECT_EQ(project_.read("tenon.toml"), manifest);
  use_tree("url = '" + url + "'");
  expect_named(project_.build());
  use_url(url, hash_);
  expect_named(project_.build());
}

TEST_F(Download, LfsPointerIsNamed) {
  write_file(served_ / "lib.tar.gz",
             "version https://git-lfs.github.com/spec/v1\noid " + hash_ + "\nsize 200\n");
  use_url(web().url("lib.tar.gz"), hash_);
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0013"));
  EXPECT_TRUE(contains(result.err, "LFS pointer"));
}

TEST_F(Download, UnsafeEntriesAreRefusedByName) {
  const Path marker = project_.path("../marker");
  write_file(marker, "untouched");
  for (const Entry& entry : {Entry{"../marker", "overwritten"}, Entry{marker, "overwritten"},
                             Entry{"top/hard", marker, Entry::Kind::HardLink},
                             Entry{"top/soft", marker, Entry::Kind::SymbolicLink}}) {
    write_archive(served_ / "lib.tar.gz", {{"top/main.c", program_printing("1")}, entry});
    use_url(web().url("lib.tar.gz"), "sha256:" + sha256_of(served_ / "lib.tar.gz"));
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "PKG0013"));
    EXPECT_TRUE(contains(result.err, entry.name));
    EXPECT_EQ(read_file(marker), "untouched");
  }
}

TEST_F(Download, PaxArchiveGivesWhatTarGives) {
  project_.write("../top/main.c", program_printing("1"));
  project_.write("../top/" + std::string(200, 'n'), "long\n");
  output_of({.words = {"sh", "-ec",
                       "truncate -s 1M top/sparse; echo end >>top/sparse; truncate -s 2M top/sparse\n"
                       "ln top/sparse top/same\n"
                       "tar -cSf served/pax.tar --format=pax --pax-option=comment=global top\n"
                       "mkdir by-tar; tar -xf served/pax.tar -C by-tar --strip-components=1"},
             .folder = project_.path("..")});
  use_url(web().url("pax.tar"), "sha256:" + sha256_of(served_ / "pax.tar"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(run({"diff", "-r", project_.path("../by-tar"), tree_file("")}).status, 0);
}

TEST_F(Download, TreeOfAnotherTargetCausesNoRequest) {
  project_.extend_manifest(
      "[native.windows]\nsources = ['@win/*.c', '@more/*.c']\n[native.vendor]\nwin = { url = '" +
      web().url("lib.tar.gz") + "', hash = '" + hash_ + "' }\nmore = { git = '" + web().url("more") + "' }");
  repo("more").commit({{"more.c", "int more;\n"}});
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(web().log(), "");
}

TEST_F(Download, FetchBringsTheTreesOfTheTargetThatItIsGiven) {
  project_.extend_manifest("[native.windows]\nsources = ['@win/*.c']\n[native.vendor]\nwin = { url = '" +
                           web().url("lib.tar.gz") + "', hash = '" + hash_ + "' }");
  EXPECT_EQ(project_.tenon({"fetch", "--target", "x86_64-linux-gnu"}).status, 0);
  EXPECT_EQ(web().log(), "");
  EXPECT_EQ(project_.tenon({"fetch", "--target", "x86_64-windows-gnu"}).status, 0);
  EXPECT_TRUE(contains(web().log(), "/lib.tar.gz"));
}

TEST_F(Download, DistdirIsSearchedByHashBeforeTheNetwork) {
  project_.write("../dist/decoy.tar.gz", "something else");
  project_.write("../dist/any name", read_file(served_ / "lib.tar.gz"));
  use_url(web().url("absent.tar.gz"), hash_);
  EXPECT_EQ(project_.run({"--distdir", "../dist"}).out, "1\n");
  forget_cache();
  project_.set_env("TENON_DISTDIR", project_.path("../dist"));
  EXPECT_EQ(project_.run({"--offline"}).out, "1\n");
  EXPECT_EQ(web().log(), "");
}

TEST_F(Download, DistdirFileWithTheRightNameAndWrongBytesIsNamedWhenNothingElseServes) {
  project_.write("../dist/lib.tar.gz", "something else");
  use_url(web().url("lib.tar.gz"), hash_);
  const Result result = project_.build({"--offline", "--distdir", "../dist"});
  EXPECT_TRUE(unreachable(result));
  EXPECT_TRUE(contains(line_with(result.err, "error["), "lib.tar.gz has another hash"));
}

TEST_F(Download, RelativePathsOfOptionsAndVariablesStartAtTheFolderOfC) {
  project_.write("../inner/dist/lib.tar.gz", read_file(served_ / "lib.tar.gz"));
  project_.write("../inner/cc", "#!/bin/sh\nexec cc \"$@\"\n");
  std::filesystem::permissions(project_.path("../inner/cc"), std::filesystem::perms::owner_all);
  use_url(web().url("absent.tar.gz"), hash_);
  project_.write("../inner/tenon.toml", project_.read("tenon.toml"));
  project_.set_env("CC", "./cc");
  EXPECT_EQ(project_.run({"-C", "../inner", "--distdir", "dist"}).out, "1\n");
  project_.set_env("TENON_DISTDIR", "dist");
  project_.set_env("TENON_CACHE_DIR", ".cache");
  project_.set_env("DESTDIR", "stage");
  EXPECT_EQ(project_.start("install", {"-C", "../inner", "--prefix", "/usr"}).wait().status, 0);
  EXPECT_TRUE(project_.has("../inner/stage/usr/bin/app") && project_.has("../inner/.cache"));
}

TEST_F(Download, DistdirFileWithTheRightNameAndWrongBytesIsPassedOver) {
  archive_printing(2, "other.tar.gz");
  project_.write("../dist/lib.tar.gz", read_file(served_ / "other.tar.gz"));
  use_url(web().url("lib.tar.gz"), hash_);
  EXPECT_EQ(project_.run({"--distdir", "../dist"}).out, "1\n");
}

TEST(Run, StartsInTheWorkingFolderWhateverCNames) {
  Project project;
  project.write("main.c", program_printing("fopen(\"here\", \"r\") != NULL"));
  project.write("../elsewhere/here", "");
  const Path root = project.root();
  project.command().folder = project.path("../elsewhere");
  EXPECT_EQ(project.run({"-C", root}).out, "1\n");
}

}  // namespace
}  // namespace tenon::test
