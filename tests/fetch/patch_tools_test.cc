// Patches give the tree that `git apply` and GNU patch give.

#include <filesystem>
#include <random>
#include <regex>

#include "fetch/sources.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

// Each file's content, after an `x` if it is executable.
Files files_of(const Path& folder) {
  Files files;
  for (const Path& file : files_below(folder / "")) {
    const std::string name = file.lexically_relative(folder);
    const bool is_program = (fs::status(file).permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (!name.starts_with(".git/")) files[name] = (is_program ? "x" : "-") + read_file(file);
  }
  return files;
}

class PatchTools : public Fetching {
 protected:
  static void lay_out(const Path& folder, const Files& files) {
    fs::remove_all(folder);
    for (const auto& [name, text] : files) write_file(folder / name, text);
  }

  void start_from(Files files) {
    files["main.c"] = program_printing("1");
    lay_out(original_, files);
  }

  Files from_tenon(const std::string& patch) {
    project_.write("fix.patch", patch);
    use_tree("path = '../original', patches = ['fix.patch']");
    if (project_.build().status != 0) return {};
    return files_of(fs::canonical(tree_file("")));
  }

  // Nothing if the tool refuses.
  Files from_tool(const std::string& command, const std::string& patch) {
    const Path copy = project_.path("../copy");
    fs::remove_all(copy);
    fs::copy(original_, copy, fs::copy_options::recursive);
    project_.write("../tool.patch", patch);
    return run({.words = {"sh", "-c", command + " < ../tool.patch"}, .folder = copy}).status == 0
               ? files_of(copy)
               : Files{};
  }

  Files from_git(const std::string& patch, int strip) {
    return from_tool("git apply -p" + std::to_string(strip), patch);
  }

  Files from_gnu(const std::string& patch, int strip) {
    return from_tool(gnu_.string() + " --force --fuzz=0 --no-backup-if-mismatch -p" + std::to_string(strip),
                     patch);
  }

  void expect_as_both(const std::string& patch, int strip) {
    const Files expected = from_git(patch, strip);
    EXPECT_NE(expected, Files{}) << patch;
    EXPECT_EQ(from_gnu(patch, strip), expected) << patch;
    EXPECT_EQ(from_tenon(patch), expected) << patch;
  }

  // What `git diff` says of the change that `script` makes to the tree.
  std::string git_diff(const std::string& script, const std::string& options) {
    lay_out(served_ / "work", {});
    fs::copy(original_, served_ / "work", fs::copy_options::recursive);
    Repo work = repo("work");
    work.commit();
    return run({.words = {"sh", "-c", script + " && git add -A && git " + options + " --cached"},
                .folder = work.folder()})
        .out;
  }

  Path original_ = project_.path("../original");
  Path gnu_ = need_program("patch");
};

constexpr const char* one_to_two = "@@ -1 +1 @@\n-1\n+2\n";
constexpr const char* from_nothing = "@@ -0,0 +1 @@\n+new\n";

TEST_F(PatchTools, EachPrefixLeadsToTheFileThatWasMeant) {
  start_from({{"x", "1\n"}, {"src/x", "1\n"}, {"b/x", "1\n"}, {"w/src/x", "1\n"}, {"src/gone", "gone\n"}});
  const std::string script =
      "echo 2 > src/x; echo 3 > b/x; rm src/gone; mkdir a; echo new > a/new; : > empty";
  expect_as_both(git_diff(script, "diff"), 1);
  expect_as_both(git_diff(script, "diff --no-prefix"), 0);
  expect_as_both(git_diff(script, "-c diff.mnemonicPrefix=true diff"), 1);
  expect_as_both(git_diff(script, "diff --src-prefix=src/ --dst-prefix=w/"), 1);
  expect_as_both(git_diff("echo 2 > x; echo new > src/new", "diff --src-prefix=up/ --dst-prefix=up/"), 1);
}

TEST_F(PatchTools, PlainDiffsLeadToTheFileThatWasMeant) {
  start_from({{"x", "1\n"},
              {"x.new", "1\n"},
              {"x.orig", "1\n"},
              {"src/x", "1\n"},
              {"src/only", "1\n"},
              {"top", "1\n"}});
  const auto edit = [](const std::string& from, const std::string& to) {
    return "--- " + from + "\n+++ " + to + "\n" + one_to_two;
  };
  expect_as_both(edit("./src/x.orig", "./src/x"), 1);
  expect_as_both(edit("src/x.orig", "src/x"), 0);
  expect_as_both(edit("x.orig", "x"), 0);
  expect_as_both(edit("x", "x.new"), 0);
  expect_as_both(edit("old/src/x", "src/x"), 0);
  expect_as_both(edit("a/x 2024-05-06 07:08:09.000000000 +0200", "b/x 2024-05-06 07:08:09.000000000 +0200"),
                 1);
  // A later file shows whether the first has a prefix.
  expect_as_both(edit("src/x.orig", "src/x") + edit("src/top.orig", "src/top"), 1);
  expect_as_both(std::string{"--- /dev/null\n+++ made/new\n"} + from_nothing + edit("src/only", "src/only"),
                 0);
}

TEST_F(PatchTools, FileThatIsAbsentUnderThePrefixIsNotTakenFromAFolderOfThatName) {
  start_from({{"b/x", "1\n"}});
  project_.write("fix.patch", std::string{"--- a/x\n+++ b/x\n"} + one_to_two);
  use_tree("path = '../original', patches = ['fix.patch']");
  EXPECT_TRUE(refused(project_.build(), "PKG0014"));
}

TEST_F(PatchTools, BlankLinesInHeadersChangeNothing) {
  std::string text;
  for (int line = 0; line < 30; ++line) text += std::to_string(line) + "\n";
  start_from({{"edit", text}, {"move", text + "moved\n"}, {"mode", "1\n"}, {"gone", "gone\n"}});
  const std::string patch = git_diff(
      "sed -i 's/^2$/two/; s/^25$/more/' edit move; mv move 'two  spaces'; chmod +x mode; rm gone; echo new "
      "> new; chmod +x new",
      "diff -M");
  const Files expected = from_git(patch, 1);
  ASSERT_NE(expected, Files{});
  for (const std::string word :
       {"diff", "index|old mode|new|deleted|similarity|rename", "---", "\\+\\+\\+", "@@"}) {
    const std::regex line{"\n((" + word + ") )"};
    EXPECT_EQ(from_tenon(std::regex_replace(patch, line, "\n\n \n$1").append("\n")), expected) << word;
  }
}

TEST_F(PatchTools, DiffsOfOneCommitTakeEffectTogether) {
  std::string one;
  std::string other;
  for (int line = 0; line < 200; ++line) {
    one += "one " + std::to_string(line) + "\n";
    other += "the other " + std::to_string(line * 7919) + "\n";
  }
  start_from({{"one", one}, {"other", other}, {"folder/file", "1\n"}});
  for (const char* script : {"mv one kept; mv other one; mv kept other", "rm -r folder; echo new > folder"}) {
    const std::string patch = git_diff(script, "diff -B -M");
    EXPECT_EQ(from_tenon(patch), files_of(served_ / "work")) << patch;
  }
}

TEST_F(PatchTools, FileThatIsEmptiedStaysUnlessItsTimeIsZero) {
  start_from({{"x", "1\n"}});
  for (const std::string time :
       {"2024-01-01 00:00:00.000000000 +0000", "1969-12-31 16:00:00.000000000 -0800"})
    expect_as_both("--- a/x\n+++ b/x\t" + time + "\n@@ -1 +0,0 @@\n-1\n", 1);
}

TEST_F(PatchTools, HunksMayShareContextOrStandOutOfOrder) {
  start_from({{"x", "1\n2\n3\n4\n5\n6\n7\n8\n"}});
  const std::string first = "@@ -2,3 +2,3 @@\n 2\n-3\n+three\n 4\n";
  const std::string shared = "--- a/x\n+++ b/x\n" + first + "@@ -4,3 +4,3 @@\n 4\n-5\n+five\n 6\n";
  EXPECT_EQ(from_tenon(shared), from_gnu(shared, 1));
  const std::string swapped = "--- a/x\n+++ b/x\n@@ -5,3 +5,3 @@\n 5\n-6\n+six\n 7\n" + first;
  EXPECT_EQ(from_tenon(swapped), from_git(swapped, 1));
}

TEST_F(PatchTools, DiffOfAnotherKindIsNotSkipped) {
  start_from({{"x", "1\n"}, {"y", "1\n"}});
  use_tree("path = '../original', patches = ['fix.patch']");
  for (const char* other : {"*** a/y\n--- b/y\n***************\n*** 1 ****\n! 1\n--- 1 ----\n! 2\n",
                            "diff a/y b/y\n1c1\n< 1\n---\n> 2\n", " 2\n+3\n"}) {
    project_.write("fix.patch", std::string{"--- a/x\n+++ b/x\n"} + one_to_two + other);
    EXPECT_TRUE(refused(project_.build(), "PKG0014")) << other;
  }
}

// Few different lines make many places where a hunk could go.
class RandomText {
 public:
  explicit RandomText(unsigned seed) : random_{seed} {}

  std::size_t below(std::size_t limit) { return random_() % limit; }

  Words changed(Words lines, std::size_t changes) {
    const Words kinds{"a\n", "b\n", "\n", "\tc\n", "-- d\n", "++ e\n", "@@ f\n"};
    for (; changes > 0; --changes) {
      const auto place = lines.begin() + static_cast<std::ptrdiff_t>(below(lines.size() + 1));
      if (place != lines.end() && lines.size() > 1 && below(3) == 0) {
        lines.erase(place);
      } else {
        lines.insert(place, kinds[below(kinds.size())]);
      }
    }
    return lines;
  }

  static std::string joined(const Words& lines, bool ends) {
    std::string text;
    for (const std::string& line : lines) text += line;
    return ends ? text : text + "end";
  }

 private:
  std::mt19937 random_;
};

TEST_F(PatchTools, RandomChangesToFilesThatHaveMovedOnGiveWhatTheToolsGive) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    RandomText random{seed};
    Files before;
    Files after;
    Files moved_on;
    for (const char* name : {"x", "src/x"}) {
      const Words lines = random.changed({}, 1 + random.below(120));
      const bool ends = random.below(5) != 0;
      before[name] = RandomText::joined(lines, ends);
      after[name] =
          RandomText::joined(random.changed(lines, 1 + random.below(4)), random.below(5) == 0 ? !ends : ends);
      moved_on[name] = RandomText::joined(random.changed(lines, random.below(3)), ends);
    }
    lay_out(served_ / "old", before);
    lay_out(served_ / "new", after);
    start_from(moved_on);
    const std::string patch =
        run({.words = {"diff", "-rU" + std::to_string(1 + random.below(3)), "old", "new"}, .folder = served_})
            .out;
    const Files git = from_git(patch, 1);
    const Files gnu = from_gnu(patch, 1);
    const Files ours = from_tenon(patch);
    EXPECT_TRUE(ours == git || ours == gnu) << "seed " << seed << "\n" << patch;
  }
}

}  // namespace
}  // namespace tenon::test
