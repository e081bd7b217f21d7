// Archives that tar and zip really write, and the names in them.

#include <filesystem>

#include "fetch/sources.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

class Unpack : public Fetching {
 protected:
  Unpack() { write_file(served_ / "top/main.c", program_printing("1")); }

  // `script` packs the folder `top` as `archive`.
  Result build_from(const std::string& script) {
    std::filesystem::remove(served_ / "archive");
    output_of({.words = {"sh", "-c", script}, .folder = served_});
    use_tree("path = '../served/archive'");
    return project_.build();
  }

  // `statements` add to the zip `z`.
  static std::string python_zip(const std::string& statements) {
    return need_program("python3").string() +
           " -c \"import glob, zipfile; z = zipfile.ZipFile('archive', 'w', zipfile.ZIP_DEFLATED); " +
           statements + "; [z.write(name) for name in glob.glob('top/*')]; z.close()\"";
  }
};

TEST_F(Unpack, NamesKeepTheirBytes) {
  Words names{"caf\xC3\xA9", "cafe\xCC\x81"};
  for (const std::string& name : names) write_file(served_ / "top" / name, name);
  const auto expect_kept = [&](const std::string& script) {
    ASSERT_EQ(build_from(script).status, 0);
    for (const std::string& name : names) EXPECT_EQ(read_file(tree_file(name)), name) << script;
  };
  expect_kept(python_zip("pass"));
  expect_kept(python_zip("zipfile.ZIP64_LIMIT = 1"));
  names.emplace_back("caf\xE9");
  write_file(served_ / "top" / names.back(), names.back());
  std::filesystem::create_symlink(names[1], served_ / "top/link");
  for (const char* script :
       {"tar --format=posix --owner=J\xC3\xBCrgen:1 -cf archive top", "tar --format=gnu -czf archive top",
        "zip -qry archive.zip top && mv archive.zip archive"}) {
    expect_kept(script);
    EXPECT_EQ(read_file(tree_file("link")), names[1]) << script;
  }
}

TEST_F(Unpack, ZipMayHaveAnEntryForItsRoot) {
  EXPECT_EQ(build_from(python_zip("z.writestr('/', '')")).status, 0);
}

TEST_F(Unpack, ZipAtTheEndOfATarStaysAsItIs) {
  write_file(served_ / "top/caf\xC3\xA9", "");
  ASSERT_EQ(
      build_from(python_zip("pass") + " && mv archive top/z.zip && tar --sort=name -cf archive top").status,
      0);
  EXPECT_TRUE(same_bytes(read_file(tree_file("z.zip")), read_file(served_ / "top/z.zip")));
}

TEST_F(Unpack, HardLinkToASymbolicLinkIsOneTooAndMustStayInside) {
  const std::string pack = " && tar --sort=name -cf archive top";
  ASSERT_EQ(build_from("ln -s main.c top/one && ln -P top/one top/two" + pack).status, 0);
  EXPECT_EQ(std::filesystem::read_symlink(tree_file("two")), "main.c");
  EXPECT_TRUE(refused(build_from("mkdir top/in && ln -s ../one top/in/up && ln -P top/in/up top/up" + pack),
                      "PKG0013"));
}

// The limit on data is far below the file's size, and leaves mapped files out.
TEST_F(Unpack, FileLargerThanMemoryIsUnpackedPatchedAndCopied) {
  write_file(served_ / "top/large", "1\n2\n");
  constexpr std::uintmax_t size = 300 << 20;
  std::filesystem::resize_file(served_ / "top/large", size);
  output_of({.words = {"tar", "--sparse", "-cf", "archive", "top"}, .folder = served_});
  project_.write("fix.patch", "--- a/large\n+++ b/large\n@@ -1,2 +1,2 @@\n-1\n+one\n 2\n");
  use_tree("path = '../served/archive', patches = ['fix.patch']");
  project_.extend_manifest("[generate.copy]\nfrom = '@tree/large'");
  if (!is_sanitized()) {
    project_.command().words = {"prlimit", "--data=250000000"};
  }
  ASSERT_EQ(project_.build({"-j1"}).status, 0);
  EXPECT_EQ(std::filesystem::file_size(tree_file("large")), size + 2);

  use_tree("path = '../served/archive', patches = ['../served/top/large']");
  EXPECT_TRUE(refused(project_.build({"-j1"}), "PKG0014"));
}

}  // namespace
}  // namespace tenon::test
