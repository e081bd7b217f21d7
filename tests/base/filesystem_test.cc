#include "base/filesystem.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "base/diagnostic.h"
#include "base/path.h"
#include "support/files.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;
using base::FileType;

// Each path of up to three of these names, relative and absolute, with and without a final slash.
Words short_paths() {
  const Words names{"a", "b", "link", ".", ".."};
  Words paths = names;
  for (const std::string& first : names) {
    for (const std::string& second : names) {
      paths.push_back(first + "/" + second);
      for (const std::string& third : names) paths.push_back(first + "/" + second + "/" + third);
    }
  }
  for (const std::string& path : Words(paths))
    paths.insert(paths.end(), {"/" + path, path + "/", "/" + path + "/"});
  return paths;
}

std::string without_final_slash(std::string path) {
  if (path.size() > 1 && path.ends_with('/')) path.pop_back();
  return path;
}

TEST(Paths, AreNormalisedAsTheStandardSays) {
  for (const std::string& path : short_paths())
    EXPECT_EQ(base::normal_path(path), without_final_slash(fs::path(path).lexically_normal())) << path;
}

TEST(Paths, AreMadeRelativeAsTheStandardSays) {
  for (const std::string from : {"", ".", "a", "a/", "a/b", "b/a/b", "/", "/a", "/a/b/"}) {
    for (const std::string& path : short_paths())
      EXPECT_EQ(base::relative_to(from, path), fs::path(path).lexically_relative(from).string())
          << from << " to " << path;
    EXPECT_EQ(base::relative_to(from, ""), fs::path().lexically_relative(from).string()) << from;
  }
}

TEST(Paths, AreResolvedAsFarAsTheyExist) {
  const TempFolder folder;
  fs::create_directories(folder.path() / "a/a");
  fs::create_directory_symlink("a/a", folder.path() / "link");
  for (const std::string& path : short_paths()) {
    const std::string whole = folder.path().string() + "/" + path;
    EXPECT_EQ(base::weakly_canonical(whole), without_final_slash(fs::weakly_canonical(whole))) << path;
  }
}

TEST(WalkFolder, FollowsNoLinkAndPassesOverWhatHasGone) {
  const TempFolder folder;
  write_file(folder.path() / "top/inner/file", "");
  write_file(folder.path() / "top/inner/goes", "");
  write_file(folder.path() / "outside/file", "");
  fs::create_directory_symlink("../outside", folder.path() / "top/out");
  fs::create_symlink("loop", folder.path() / "top/loop");

  std::map<std::string, FileType> found;
  base::walk_folder(folder.path() / "top", [&](const std::string& path, FileType type) {
    found[path] = type;
    if (path == "inner") fs::remove(folder.path() / "top/inner/goes");
  });

  const std::map<std::string, FileType> expected{{"inner", FileType::Folder},
                                                 {"inner/file", FileType::File},
                                                 {"loop", FileType::Link},
                                                 {"out", FileType::Link}};
  EXPECT_EQ(found, expected);
}

TEST(WalkFolder, FailsAtAFolderThatIsNotThere) {
  const TempFolder folder;
  EXPECT_THROW(base::walk_folder(folder.path() / "absent", [](const std::string&, FileType) {}), base::Error);
}

}  // namespace
}  // namespace tenon::test
