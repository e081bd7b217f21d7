// `patches`: the diffs that git and diff write, and patches that cannot be used.

#include <filesystem>

#include "fetch/sources.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* value_header = "// one\n// two\n#define VALUE 1\n// three\n// four\n";

std::string change_value(int from, int to,
                         const std::string& names = "--- a/src/value.h\n+++ b/src/value.h\n") {
  return names + "@@ -2,3 +2,3 @@\n // two\n-#define VALUE " + std::to_string(from) + "\n+#define VALUE " +
         std::to_string(to) + "\n // three\n";
}

std::string with_crlf(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '\n' ? "\r\n" : std::string(1, c);
  return result;
}

class Patch : public Fetching {
 protected:
  Patch() { serve(value_header); }

  void serve(const std::string& header) {
    write_archive(served_ / "lib.tar.gz", {{"top/main.c", main_},
                                           {"top/src/value.h", header},
                                           {"top/door", "src", Entry::Kind::SymbolicLink},
                                           {"top/alias.h", "src/value.h", Entry::Kind::SymbolicLink}});
    source_ = "url = 'file://" + served_.string() +
              "/lib.tar.gz', hash = 'sha256:" + sha256_of(served_ / "lib.tar.gz") + "'";
  }

  // They are named 1.patch, 2.patch and so on.
  void use_patches(const Words& patches) {
    std::string names;
    for (std::size_t index = 0; index < patches.size(); ++index) {
      const std::string name = "patches/" + std::to_string(index + 1) + ".patch";
      project_.write(name, patches[index]);
      names += "'" + name + "', ";
    }
    use_tree(source_ + ", patches = [" + names + "]");
  }

  std::string output_with(const Words& patches) {
    use_patches(patches);
    return project_.run().out;
  }

  void expect_refused(const Words& patches, const std::string& words) {
    use_patches(patches);
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "PKG0014"));
    EXPECT_TRUE(contains(line_with(result.err, "error["), std::to_string(patches.size()) + ".patch"));
    EXPECT_TRUE(contains(result.err, words));
  }

  std::string main_ = program_printing("VALUE", "#include \"src/value.h\"");
  std::string source_;
};

TEST_F(Patch, TakesEffectInsideAGitCheckoutAndOneThatMatchesNoFileIsAnError) {
  const Repo around{project_.path("..")};
  EXPECT_EQ(output_with({change_value(1, 2)}), "2\n");
  expect_refused({change_value(1, 2, "--- a/absent.h\n+++ b/absent.h\n")}, "'absent.h', which is no file");
}

TEST_F(Patch, SeveralApplyInOrderAndAnEditRunsOnlyThePatchAgain) {
  EXPECT_EQ(output_with({change_value(1, 2), change_value(2, 3)}), "3\n");
  project_.write("patches/2.patch", change_value(2, 4));
  const Report report = project_.build_report();
  EXPECT_EQ(report.ran("patch").size(), 1U);
  EXPECT_EQ(report.ran("unpack"), Words{});
  EXPECT_EQ(project_.run().out, "4\n");
  use_tree(source_);
  EXPECT_EQ(project_.run().out, "1\n");
}

TEST_F(Patch, MailsFromGitGiveTheTreeThatGitHas) {
  Repo lib = repo();
  const std::string first = lib.commit({{"main.c", main_},
                                        {"src/value.h", value_header},
                                        {"old/gone.txt", "gone\n"},
                                        {"a name.txt", "1\n2\n3\n4\n5\n6\n7\n8\n9\n"},
                                        {"run me", "#!/bin/sh\n"},
                                        {"open.txt", "-- no ending"}});
  lib.git({"mv", "a name.txt", "src/é \"name\".txt"});
  lib.git({"rm", "--quiet", "old/gone.txt"});
  fs::permissions(lib.folder() / "run me", fs::perms::owner_exec, fs::perm_options::add);
  fs::create_symlink("src/value.h", lib.folder() / "link");
  lib.commit(
      {{"src/é \"name\".txt", "1\n2\n3\n4\n5\n6\n7\n8\nnine\n"}, {"new/empty", ""}, {"open.txt", "ended\n"}});
  lib.commit({{"src/value.h", "#define VALUE 2"}, {"copy.h", value_header}, {"new/crlf.txt", "a\r\n"}});

  source_ = "git = '" + lib.file_url() + "', rev = '" + first + "'";
  for (const char* prefix : {"--src-prefix=a/", "--no-prefix"}) {
    EXPECT_EQ(output_with({lib.git({"format-patch", "--stdout", "-C", prefix, first}) + "\n"}), "2\n");
    EXPECT_EQ(run({"diff", "-r", "--no-dereference", "--exclude=.git", lib.folder(), tree_file("")}).status,
              0);
    EXPECT_EQ(run({tree_file("run me")}).status, 0);
  }
}

TEST_F(Patch, CommitMessageMayHoldLinesOfADiff) {
  const std::string message = "Subject: [PATCH] Two\n\nBinary files a and b differ\n@@ -1 +1 @@\n---\n";
  const std::string mail = message + "diff --git a/src/value.h b/src/value.h\n" + change_value(1, 2);
  EXPECT_EQ(output_with({mail}), "2\n");
  expect_refused({mail + message + "diff --git a/a b/a\nBinary files a/a and b/a differ\n"}, "binary file");
}

TEST_F(Patch, RecursiveDiffGivesTheTreeThatItWasMadeFrom) {
  for (const std::string& side : Words{"lib.orig", "lib"}) project_.write("../" + side + "/main.c", main_);
  project_.write("../lib.orig/src/value.h", value_header);
  project_.write("../lib.orig/gone.txt", "gone\n");
  project_.write("../lib/src/value.h", "#include \"new/new.h\"\n");
  project_.write("../lib/src/new/new.h", "#define VALUE 2\n");
  source_ = "path = '../lib.orig'";
  EXPECT_EQ(
      output_with({run({.words = {"diff", "-ruN", "lib.orig", "lib"}, .folder = project_.path("..")}).out}),
      "2\n");
  EXPECT_EQ(run({"diff", "-r", project_.path("../lib"), tree_file("")}).status, 0);
  EXPECT_EQ(project_.read("../lib.orig/src/value.h"), value_header);
}

TEST_F(Patch, NamesMayLackAPrefix) {
  EXPECT_EQ(output_with({change_value(1, 2, "--- src/value.h.orig\n+++ src/value.h\n")}), "2\n");
}

TEST_F(Patch, HunkMayHaveMovedButItsContextMustMatch) {
  serve(std::string{"// new\n// lines\n"} + value_header);
  EXPECT_EQ(output_with({change_value(1, 2)}), "2\n");
  serve("// one\n// too\n#define VALUE 1\n// three\n");
  expect_refused({change_value(1, 2)}, "hunk 1 (line 3 of the patch) does not match 'src/value.h' at line 2");
}

TEST_F(Patch, SavedWithCrlfAndABomFitsEitherKindOfFile) {
  const std::string patch = "\xEF\xBB\xBF" + with_crlf(change_value(1, 2));
  EXPECT_EQ(output_with({patch}), "2\n");
  serve(with_crlf(value_header));
  EXPECT_EQ(output_with({patch}), "2\n");
  EXPECT_TRUE(contains(read_file(tree_file("src/value.h")), "VALUE 2\r\n"));
}

TEST_F(Patch, SavedWithLfFitsAFileWithCrlfButNotOneWithBoth) {
  serve(with_crlf(value_header));
  EXPECT_EQ(output_with({change_value(1, 2)}), "2\n");
  EXPECT_TRUE(contains(read_file(tree_file("src/value.h")), "VALUE 2\r\n"));
  serve("\n" + with_crlf(value_header));
  expect_refused({change_value(1, 2)}, "line endings");
}

TEST_F(Patch, ThatIsAlreadyAppliedIsNamedAsThat) {
  expect_refused({change_value(1, 2), change_value(1, 2)}, "already applied");
}

TEST_F(Patch, ThatIsNoWholeTextDiffIsRefused) {
  const std::string whole = change_value(1, 2);
  expect_refused({""}, "holds no unified diff");
  expect_refused({"<html>Not found</html>\n"}, "holds no unified diff");
  expect_refused({whole.substr(0, whole.rfind(" // three"))}, "fewer lines");
  expect_refused({whole + "+#define MORE\n"}, "more lines");
  expect_refused({whole + "Binary files a/logo.png and b/logo.png differ\n"}, "binary");
}

TEST_F(Patch, CannotReachOutsideTheTreeOrThroughALink) {
  const Path marker = project_.path("../marker");
  const auto creating = [](const std::string& name) {
    return "--- /dev/null\n+++ " + name + "\n@@ -0,0 +1 @@\n+text\n";
  };
  expect_refused({creating("b/../../marker")}, "outside the tree");
  expect_refused({creating(marker)}, "outside the tree");
  expect_refused({"diff --git a/main.c b/../marker\nrename from main.c\nrename to ../marker\n"},
                 "outside the tree");
  expect_refused({"diff --git a/out b/out\nnew file mode 120000\n--- /dev/null\n+++ b/out\n@@ -0,0 +1 @@\n+" +
                  marker.string() + "\n\\ No newline at end of file\n"},
                 "outside the tree");
  expect_refused({creating("b/door/new.h")}, "through the link 'door'");
  expect_refused({change_value(1, 2, "--- a/alias.h\n+++ b/alias.h\n")}, "through a link");
  EXPECT_FALSE(project_.has(marker));
}

}  // namespace
}  // namespace tenon::test
