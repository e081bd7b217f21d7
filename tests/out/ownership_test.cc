// Tenon removes from out/ only what it can show that it made.

#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* app = "[bin.app]\nsources = ['main.c']\n";
constexpr const char* plugin = "[plugin.old]\nsources = ['plugin.c']\n";

// Leaves out/ as version 0.1.0 does.
void remove_list(const Project& project) {
  for (const char* file : {"out/.tenon-out", "out/.outputs"}) project.remove(file);
}

TEST(OutWithoutAList, KeepsTheUsersFilesAndNamesAnUnknownLibrary) {
  Project project;
  ASSERT_EQ(project.build().status, 0);
  remove_list(project);
  const Words files{"run.sh", "libmine.a", "libmine.so", "include/mine.h", "gen/mine.c"};
  for (const std::string& file : files) write_file(project.output(file), "mine\n");
  fs::permissions(project.output("run.sh"), fs::perms::owner_all);
  fs::create_symlink("app", project.output("latest"));
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_TRUE(contains(line_with(project.build().err, "ENV0009"), "libmine.so"));
  project.clean();
  EXPECT_FALSE(fs::exists(project.output()));
  EXPECT_TRUE(fs::is_symlink(project.output("latest")));
  for (const std::string& file : files) EXPECT_EQ(read_file(project.output(file)), "mine\n");
}

TEST(OutWithoutAList, LosesALibraryThatWasDroppedEarlier) {
  Project project;
  project.write("plugin.c", "int plugin;\n");
  project.manifest(std::string{app} + plugin);
  ASSERT_EQ(project.build().status, 0);
  fs::copy_file(project.output("old.so"), project.path("../old.so"));
  project.manifest(app);
  ASSERT_EQ(project.build().status, 0);
  fs::copy_file(project.path("../old.so"), project.output("old.so"));
  remove_list(project);
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_TRUE(lacks(project.build().err, "warning"));
  EXPECT_FALSE(fs::exists(project.output("old.so")));
  project.clean();
  EXPECT_FALSE(project.has("out"));
}

TEST(UsersFiles, ThatReplacedAnOutputOutliveIt) {
  Project project;
  project.manifest(std::string{app} +
                   "[bin.old]\nsources = ['main.c']\n[bin.touched]\nsources = ['main.c']\n" +
                   "[test.unit]\nsources = ['main.c']");
  ASSERT_EQ(project.test().status, 0);
  ASSERT_EQ(project.build().status, 0);
  for (const char* file : {"old", "tests/unit"}) write_file(project.output(file), "mine\n");
  ASSERT_EQ(project.execute({"touch", project.output("touched")}).status, 0);
  project.manifest(app);
  ASSERT_EQ(project.build().status, 0);
  EXPECT_FALSE(fs::exists(project.output("touched")));
  write_file(project.output(), "mine\n");
  project.clean();
  for (const char* file : {"old", "tests/unit", "app"}) EXPECT_EQ(read_file(project.output(file)), "mine\n");
}

TEST(UsersFiles, InACopyOfAProfilesFolderAllStay) {
  for (const bool has_list : {true, false}) {
    Project project;
    project.extend_manifest("[generate.'made.h']\ndefines = { A = 1 }");
    ASSERT_EQ(project.build().status, 0);
    ASSERT_EQ(project.execute({"cp", "-a", "out/debug", "out/baseline"}).status, 0);
    const std::size_t files = files_below(project.path("out/baseline")).size();
    if (!has_list) remove_list(project);
    project.write("value.h", "#define VALUE 2\n");
    ASSERT_EQ(project.build().status, 0);
    project.clean();
    EXPECT_EQ(files_below(project.path("out/baseline")).size(), files);
  }
}

TEST(UsersFiles, GitignoreInOutOutlivesClean) {
  Project project;
  project.write("out/.gitignore", "*\n");
  project.clean();
  ASSERT_EQ(project.build().status, 0);
  project.clean();
  EXPECT_EQ(project.read("out/.gitignore"), "*\n");
}

}  // namespace
}  // namespace tenon::test
