// Only kernels before 5.19 need the broker to rename and link, so this process plays the step.

#include "sandbox/file_broker.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/files.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

class FileBroker : public testing::Test {
 protected:
  FileBroker() {
    write_file(path("own/a/file"), "own");
    write_file(path("other/file"), "other");
    fs::create_directory(path("own/b"));
    fs::create_directory_symlink(path("other"), path("own/way-out"));
  }

  [[nodiscard]] Path path(const Path& name) const { return fs::canonical(folder_.path()) / name; }

  [[nodiscard]] sandbox::Answer call(int number, const Path& from, const Path& to) const {
    const auto* rows = std::ranges::find(sandbox::path_calls, number, &sandbox::Call::number);
    const sandbox::Tracee self({.pid = static_cast<uint32_t>(getpid()), .data = {.nr = number}});
    return sandbox::FileBroker({path("own")}).rename_or_link(self, {rows, path(from)}, {rows + 1, path(to)});
  }

 private:
  TempFolder folder_;
};

TEST_F(FileBroker, RenamesAndLinksBetweenTheStepsFolders) {
  EXPECT_EQ(call(SYS_link, "own/a/file", "own/b/twin"), 0);
  EXPECT_EQ(call(SYS_rename, "own/a/", "own/b/moved"), 0);
  EXPECT_TRUE(fs::equivalent(path("own/b/moved/file"), path("own/b/twin")));
  EXPECT_EQ(call(SYS_link, "own/b/twin", "own/b/moved/file"), EEXIST);
  EXPECT_EQ(call(SYS_rename, "own/absent", "own/b/new"), ENOENT);
}

TEST_F(FileBroker, LeavesToTheKernelWhatTouchesAnyOtherFolder) {
  for (const int number : {SYS_link, SYS_rename}) {
    for (const Path outside : {"other", "own/way-out", "own/../other"}) {
      EXPECT_EQ(call(number, outside / "file", "own/b/taken"), std::nullopt);
      EXPECT_EQ(call(number, "own/a/file", outside / "given"), std::nullopt);
    }
  }
  EXPECT_TRUE(fs::is_empty(path("own/b")));
  EXPECT_FALSE(fs::exists(path("other/given")));
}

}  // namespace
}  // namespace tenon::test
