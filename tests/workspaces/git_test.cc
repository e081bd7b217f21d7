// `ctx.git()` stamps a version, and a build is never stale for it.

#include <gtest/gtest.h>

#include "fetch/sources.h"
#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

class Stamp : public testing::Test {
 protected:
  Stamp() {
    project_.manifest("[bin.app]\nsources = ['main.c', '@gen/version.c']");
    project_.write("main.c",
                   "#include <stdio.h>\nextern const char version[];\nint main(void) { puts(version); }\n");
    project_.write("build.star",
                   "def build(ctx):\n    git = ctx.git()\n"
                   "    text = '%s %s %s' % (git.describe, git.commit, git.dirty) if git else 'none'\n"
                   "    ctx.write('version.c', 'const char version[] = \"%s\";' % text)\n");
    project_.write(".gitignore", "/out\n/compile_commands.json\n");
  }

  Repo commit_all() const {
    Repo repo{project_.root()};
    repo.git({"add", "."});
    repo.commit();
    repo.git({"tag", "v1"});
    return repo;
  }

  // What git itself says in that folder.
  std::string expected(const std::string& folder, const std::string& dirty = "False") {
    return project_
        .execute({"sh", "-c",
                  "cd $0 && echo $(git describe --tags --always --dirty) $(git rev-parse HEAD) $1", folder,
                  dirty})
        .out;
  }

  Project project_;
};

TEST_F(Stamp, IsNoneUntilThereIsACommit) {
  EXPECT_EQ(project_.run().out, "none\n");
  const Repo empty{project_.root()};
  EXPECT_EQ(project_.run().out, "none\n");
  commit_all();
  EXPECT_TRUE(project_.run().out.starts_with("v1 "));
}

TEST_F(Stamp, NewCommitCostsOneCompileAndALink) {
  Repo repo = commit_all();
  ASSERT_EQ(project_.run().out, expected("."));
  repo.git({"pack-refs", "--all"});
  EXPECT_EQ(project_.build_report().ran(), Words{});
  repo.git({"commit", "--allow-empty", "--message=More"});
  const Report report = project_.build_report();
  EXPECT_EQ(report.ran("compile"), Words{"@gen/version.c"});
  EXPECT_EQ(report.ran("link"), Words{"app"});
  EXPECT_EQ(project_.run().out, expected("."));
}

TEST_F(Stamp, EditToAFileThatNoStepReadsMakesItDirty) {
  project_.write("notes.txt", "one");
  commit_all();
  ASSERT_EQ(project_.build().status, 0);
  project_.write("notes.txt", "two");
  const std::string stamp = project_.run().out;
  EXPECT_TRUE(stamp.starts_with("v1-dirty "));
  EXPECT_EQ(stamp, expected(".", "True"));
}

TEST_F(Stamp, IsRightInALinkedWorktreeAndAShallowClone) {
  Repo repo = commit_all();
  repo.git({"worktree", "add", "--detach", "../linked"});
  repo.commit({{"notes.txt", "more"}});
  repo.git({"clone", "--depth", "1", repo.file_url(), "../shallow"});
  for (const std::string folder : {"../linked", "../shallow"}) {
    EXPECT_EQ(project_.run({"-C", folder}).out, expected(folder));
  }
  repo.git({"-C", "../linked", "checkout", "--detach", "main"});
  EXPECT_EQ(project_.run({"-C", "../linked"}).out, expected("."));
}

}  // namespace
}  // namespace tenon::test
