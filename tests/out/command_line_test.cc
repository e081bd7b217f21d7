// Options that would lose something, and the files and streams that commands write for the user.

#include <regex>
#include <set>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr fs::perms private_mode = fs::perms::owner_read | fs::perms::owner_write;

TEST(Options, SecondValueThatWouldDropTheFirstIsRefused) {
  Project project;
  for (const Words& words :
       {Words{"test", "-C", "../other", "-C", "."}, Words{"build", "--profile", "asan", "--profile", "debug"},
        Words{"test", "--junit", "a.xml", "--junit", "b.xml"},
        Words{"install", "--prefix", "a", "--prefix", "b"}, Words{"audit", "--symbol", "a", "--symbol", "b"},
        Words{"add", "x", "--path", "a", "--path", "b"},
        Words{"watch", "-C", "../other", "test", "-C", "."}}) {
    const Result result = project.tenon(words);
    EXPECT_TRUE(refused(result, "CLI0001", 2));
    EXPECT_TRUE(contains(result.err, "given twice"));
  }
  EXPECT_TRUE(refused(project.tenon({"explain", "CLI0001", "ENV0003"}), "CLI0001", 2));
  EXPECT_EQ(project.run({"-C", ".", "-C", ".", "-j", "1", "-j", "2", "-v", "-v"}).out, "1\n");
}

TEST(StandardOutput, ThatCannotBeWrittenFailsEveryCommand) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  for (const std::string redirection : {">/dev/full", ">&-"}) {
    project.command().words = {"sh", "-c", "exec \"$@\" " + redirection, "sh"};
    for (const Words& words :
         {Words{"schema"}, Words{"--help"}, Words{"--version"}, Words{"audit", "--json"}, Words{"graph"},
          Words{"cache", "stats"}, Words{"run", "--json", "--toolchain", "host"},
          Words{"watch", "--json", "--toolchain", "host"}}) {
      const Result result = project.tenon(words);
      EXPECT_TRUE(refused(result, "ENV0003", 2)) << words[0];
      EXPECT_TRUE(contains(result.err, "standard output"));
    }
    EXPECT_EQ(project.build().status, 0);
  }
}

TEST(Reports, OverwriteOnlyReports) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = ['main.c']");
  const std::string source = project.read("main.c");
  for (const std::string option : {"--junit", "--trace"}) {
    EXPECT_TRUE(refused(project.test({option, "main.c"}), "CLI0001", 2));
    EXPECT_EQ(project.read("main.c"), source);
    for (int run = 0; run < 2; ++run) EXPECT_EQ(project.test({option, "reports/" + option}).status, 0);
  }
  EXPECT_TRUE(contains(project.test({"--junit", "/dev/stdout"}).out, "<testsuites>"));
}

TEST(UsersFiles, AreReplacedByRenameAndKeepTheirModesAndLinks) {
  Project project;
  project.remove("tenon.toml");
  const std::vector<std::pair<std::string, Words>> writers{
      {".gitignore", {"init"}}, {"report.xml", {"test", "--toolchain", "host", "--junit", "report.xml"}}};
  for (const auto& [name, words] : writers) {
    const Path real = project.path("../kept" + name);
    write_file(real, "<testsuites/>\n");
    fs::permissions(real, private_mode);
    fs::create_hard_link(real, project.path("../backup" + name));
    fs::create_symlink(real, project.path(name));
    if (words.front() == "test") project.extend_manifest("[test.t]\ncommand = ['true']");
    ASSERT_EQ(project.tenon(words).status, 0);
    EXPECT_TRUE(fs::is_symlink(project.path(name)));
    EXPECT_NE(read_file(real), "<testsuites/>\n");
    EXPECT_EQ(fs::status(real).permissions(), private_mode);
    EXPECT_EQ(project.read("../backup" + name), "<testsuites/>\n");
  }
}

TEST(UsersFiles, InitHidesNoOutFolderOfTheUsersFromGit) {
  Project project;
  project.remove("tenon.toml");
  project.write("out/results.csv", "mine\n");
  ASSERT_EQ(project.tenon({"init"}).status, 0);
  EXPECT_TRUE(lacks(project.read(".gitignore"), "/out/"));
}

TEST(UsersFiles, InstallKeepsAModeAndALinkWithinThePrefixAndWritesNothingOutside) {
  Project project;
  project.extend_manifest("[bin.other]\nsources = ['main.c']");
  project.write("../prefix/stow/app", "earlier");
  project.write("../outside", "mine");
  fs::permissions(project.path("../prefix/stow/app"), fs::perms::owner_all);
  fs::create_directory(project.path("../prefix/bin"));
  fs::create_symlink("../stow/app", project.path("../prefix/bin/app"));
  fs::create_symlink("../../outside", project.path("../prefix/bin/other"));
  ASSERT_EQ(project.start("install", {"--prefix", "../prefix"}).wait().status, 0);
  EXPECT_EQ(project.execute({project.path("../prefix/stow/app")}).out, "1\n");
  EXPECT_EQ(fs::status(project.path("../prefix/bin/app")).permissions(), fs::perms::owner_all);
  EXPECT_EQ(project.read("../outside"), "mine");
}

TEST(Reports, ArriveWholeThroughAFifoAndARedirectedStream) {
  Project project;
  project.extend_manifest("[test.unit]\nsources = ['main.c']");
  project.command().words = {"sh", "-c", "mkfifo ../fifo; cat ../fifo & timeout 120 \"$@\"; wait", "sh"};
  EXPECT_TRUE(contains(project.test({"--junit", "../fifo"}).out, "</testsuites>"));
  project.command().words = {"sh", "-c", "exec \"$@\" >../log 2>&1", "sh"};
  ASSERT_EQ(project.test({"--junit", "/dev/stdout"}).status, 0);
  for (const char* text : {"<?xml", "<testsuites>", "</testsuites>", "Finished"})
    EXPECT_TRUE(contains(project.read("../log"), text));
}

TEST(Reports, ThatCannotBeWrittenAreRefusedInTheirOwnWords) {
  Project project;
  project.extend_manifest("[test.t]\ncommand = ['true']");
  project.use_ordinary_user();
  EXPECT_TRUE(refused(project.test({"--junit", "r.x", "--trace", "./r.x"}), "CLI0001", 2));
  ASSERT_EQ(project.execute({"sh", "-c", "mkdir shut && touch shut/open.xml && chmod a-w shut"}).status, 0);
  const Result result = project.test({"--junit", "shut/r.xml"});
  EXPECT_TRUE(refused(result, "ENV0003", 2));
  EXPECT_TRUE(contains(line_with(result.err, "help:"), "--junit"));
  EXPECT_EQ(project.test({"--junit", "shut/open.xml"}).status, 0);
}

TEST(Explain, KnowsEveryCodeThatTheSourceUses) {
  const std::regex code{"\"([A-Z]{3}[0-9]{4})\""};
  std::set<std::string> codes;
  for (const char* folder : {"actions", "audit", "base", "cache", "cli", "engine", "rules", "sandbox"}) {
    for (const Path& file : files_below(checkout() / folder)) {
      if (file.extension() != ".cc" && file.extension() != ".h") continue;
      const std::string text = read_file(file);
      for (std::sregex_iterator match{text.begin(), text.end(), code}, end; match != end; ++match)
        codes.insert(match->str(1));
    }
  }
  EXPECT_TRUE(codes.contains("ENV0008"));
  Project project;
  for (const std::string& name : codes) EXPECT_EQ(project.tenon({"explain", name}).status, 0) << name;
}

}  // namespace
}  // namespace tenon::test
