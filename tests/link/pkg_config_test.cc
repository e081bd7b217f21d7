// The less usual things that a .pc file may say.

#include <gtest/gtest.h>

#include <string>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

class PcFile : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    need_program("pkg-config");
    project_.use_toolchain(GetParam());
    project_.set_env("PKG_CONFIG_PATH", project_.path("../pc"));
    project_.manifest("[profile.debug]\ndenyWarnings = true\n[bin.app]\nsources = ['main.c']");
  }

  void describe(const std::string& name, const std::string& lines) const {
    project_.write("../pc/" + name + ".pc", "prefix=" + project_.path("../sdk").string() + "\nName: " + name +
                                                "\nDescription: a library\nVersion: 1\n" + lines + "\n");
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, PcFile, testing::Values("host", "zig"), parameter_name);

TEST_P(PcFile, FoldersAndFilesAreFoundInEverySpelling) {
  project_.write("../sdk/one/one.h", "#define ONE 1\n");
  project_.write("../sdk/two/two.h", "#define TWO 2\n");
  project_.write("../sdk/forced/forced.h", "int answer(void);\n");
  make_shared_library(project_, "../sdk/lib/libdep.so", "libdep.so", "int answer(void) { return 39; }");
  describe("dep",
           "Cflags: -isystem${prefix}/one -idirafter ${prefix}/two -include ${prefix}/forced/forced.h\n"
           "Libs: -Wl,-L,${prefix}/lib -ldep");
  project_.extend_manifest("pkgConfig = ['dep']");
  project_.write("main.c", program_printing("ONE + TWO + answer()", "#include <one.h>\n#include <two.h>"));
  EXPECT_EQ(printed(project_.run()), "42\n");
}

TEST_P(PcFile, ArchiveGetsItsPrivateLibrariesAndASharedLibraryDoesNot) {
  make_archive(project_, "../sdk/lib/libouter.a", {"int inner(void); int outer(void) { return inner(); }"});
  make_archive(project_, "../sdk/private/libinner.a", {"int inner(void) { return 40; }"});
  make_shared_library(project_, "../sdk/lib/libtwo.so", "libtwo.so", "int two(void) { return 2; }");
  describe("outer", "Libs: -L${prefix}/lib -louter\nLibs.private: -L${prefix}/private -linner");
  describe("two", "Libs: -L${prefix}/lib -ltwo\nLibs.private: -lnot-installed");
  project_.extend_manifest("pkgConfig = ['two', 'outer']");
  project_.write("main.c", program_printing("outer() + two()", "int outer(void), two(void);"));
  EXPECT_EQ(printed(project_.run()), "42\n");
  describe("both", "Requires: outer two");
  project_.manifest("[bin.app]\nsources = ['main.c']\npkgConfig = ['both']");
  EXPECT_EQ(printed(project_.run()), "42\n");
}

TEST_P(PcFile, SysrootGoesBeforeItsFolders) {
  project_.write("../sysroot/opt/dep/include/dep.h", "#define DEP 42\n");
  describe("dep", "Cflags: -I/opt/dep/include");
  project_.set_env("PKG_CONFIG_SYSROOT_DIR", project_.path("../sysroot"));
  project_.extend_manifest("pkgConfig = ['dep']");
  project_.write("main.c", program_printing("DEP", "#include <dep.h>"));
  EXPECT_EQ(printed(project_.run()), "42\n");
}

}  // namespace
}  // namespace tenon::test
