// `cmake --install`. scripts/test-packages checks the packages, and other users.

#include <gtest/gtest.h>

#include <filesystem>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

TEST(Installation, IsWholeAndOpenToAllAndWorksWhereverItIsMoved) {
  Project project;
  project.use_toolchain("zig");
  project.command().env.erase("TENON_TOOLCHAIN_DIR");
  project.write("../first/libexec/tenon/toolchain/older", "");
  const Result installed =
      project.execute({need_program("cmake"), "--install", tenon_program().parent_path().parent_path(),
                       "--prefix", "../first"});
  ASSERT_EQ(installed.status, 0);
  const Path prefix = project.path("../moved here");
  fs::rename(project.path("../first"), prefix);

  EXPECT_EQ(
      project.execute({"find", prefix, "-lname", "/*", "-o", "!", "-perm", "-o=r", "-o", "-name", "older"})
          .out,
      "");
  for (const char* file : {"man/man1/tenon.1", "bash-completion/completions/tenon",
                           "zsh/site-functions/_tenon", "fish/vendor_completions.d/tenon.fish",
                           "tenon/tenon.schema.json", "tenon/apparmor/tenon", "doc/tenon/docs/manifest.md"})
    EXPECT_TRUE(contains(read_file(prefix / "share" / file), "tenon")) << file;
  EXPECT_TRUE(contains(read_file(prefix / "libexec/tenon/gdb/tenon.py"), "gdb"));

  project.set_env("PATH", prefix / "bin");
  project.write("../hello/build.star", R"(load("@tenon//embed.star", "embed_file")
def build(ctx):
    embed_file(ctx, "script", "build.star")
)");
  EXPECT_EQ(project.execute({"/bin/sh", "-c", "cd ../hello && tenon init && tenon run"}).out,
            "Hello, world!\n");
  EXPECT_EQ(fs::read_symlink(project.path("../hello/out/toolchain")), prefix / "libexec/tenon/toolchain");
}

TEST(DebianPackage, TurnsItsAppArmorProfileOnOnlyWhereItIsUnderstoodAndKeepsTheAdministrators) {
  Project machine;
  machine.set_env("DPKG_ROOT", machine.root());
  const auto script = [&](const std::string& name, const std::string& action) {
    EXPECT_EQ(machine.execute({checkout() / "cmake/debian" / name, action}).status, 0);
  };
  const Path profile = machine.path("etc/apparmor.d/tenon");
  machine.write("etc/apparmor.d/abi/3.0", "");
  script("postinst", "configure");
  EXPECT_FALSE(fs::is_symlink(profile));

  machine.write("etc/apparmor.d/abi/4.0", "");
  script("postinst", "configure");
  script("prerm", "upgrade");
  EXPECT_EQ(fs::read_symlink(profile), "/usr/share/tenon/apparmor/tenon");
  script("postinst", "configure");
  script("prerm", "remove");
  EXPECT_FALSE(fs::is_symlink(profile));

  write_file(profile, "mine");
  script("postinst", "configure");
  script("prerm", "remove");
  EXPECT_EQ(read_file(profile), "mine");
}

}  // namespace
}  // namespace tenon::test
