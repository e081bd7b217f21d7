// What a link takes and in which order, and the files that its flags ask for.

#include <gtest/gtest.h>

#include <string>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

class Line : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_toolchain(GetParam()); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, Line, testing::Values("host", "zig"), parameter_name);

TEST_P(Line, FakeInATestWinsOverTheLibrarysFunction) {
  project_.manifest(R"([native]
sources = ["port.c", "logic.c"]
[test.fake]
sources = ["fake.c"]
linkFlags = ["-Wl,--allow-multiple-definition"])");
  project_.write("port.c", "int port_read(void) { return -1; }\n");
  project_.write("logic.c", "int port_read(void);\nint twice(void) { return 2 * port_read(); }\n");
  project_.write(
      "fake.c",
      "int twice(void);\nint port_read(void) { return 4; }\nint main(void) { return twice() != 8; }\n");
  EXPECT_EQ(project_.test_report().tests(), Words{"fake passed"});
}

TEST_P(Line, MapIsKeptBesideTheBinaryInEverySpellingAndTheAuditHasItsOwn) {
  const std::pair<std::string, std::string> spellings[] = {
      {"'-Wl,-Map=one.map'", "one.map"},
      {"'-Wl,--gc-sections,-Map,two.map,--cref'", "two.map"},
      {"'-Xlinker', '--Map', '-Xlinker', 'maps/three.txt'", "three.txt"},
      {"'-Wl,--Map', '-Wl,four.map'", "four.map"},
      {"'-Wl,--print-map'", "app.map"}};
  for (const auto& [flags, file] : spellings) {
    SCOPED_TRACE(flags);
    project_.manifest("[bin.app]\nsources = ['main.c']\nlinkFlags = [" + flags + "]");
    must(project_.build());
    EXPECT_TRUE(contains(read_file(project_.output(file)), "main.c.o"));
    project_.remove(project_.output(file));
    EXPECT_TRUE(contains(printed(project_.tenon({"audit", "app"})), "main.c"));
    must(project_.build());
    EXPECT_TRUE(project_.has(project_.output(file)));
  }
}

TEST_P(Line, DependencyFileIsKeptAndComesBackFromTheCache) {
  project_.extend_manifest("linkFlags = ['-Wl,--dependency-file=app.d']");
  must(project_.build());
  project_.clean();
  EXPECT_EQ(project_.build_report().ran(), Words{});
  EXPECT_TRUE(contains(read_file(project_.output("app.d")), "main.c.o"));
}

TEST(SideFile, GoesWithItsFlag) {
  Project project;
  project.extend_manifest("linkFlags = ['-Wl,-Map=app.map,--dependency-file=app.d']");
  must(project.build());
  project.manifest("[bin.app]\nsources = ['main.c']");
  must(project.build());
  EXPECT_FALSE(project.has(project.output("app.map")));
  EXPECT_FALSE(project.has(project.output("app.d")));
}

TEST(SideFile, ThatSeveralBinariesAskForHasTheNameOfEachInFront) {
  Project project;
  project.write("other.c", "int main(void) { return 0; }\n");
  project.manifest(R"([bin.app]
sources = ["main.c"]
[bin.other]
sources = ["other.c"]
[profile.debug]
linkFlags = ["-Wl,-Map=link.map"])");
  must(project.build());
  EXPECT_TRUE(contains(read_file(project.output("app.link.map")), "main.c.o"));
  EXPECT_TRUE(contains(read_file(project.output("other.link.map")), "other.c.o"));
}

TEST(SideFile, PdbImportLibraryAndMapOfWindowsAreKept) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest(
      "flags = ['-gcodeview']\nlinkFlags = ['-Wl,--pdb=,--out-implib,app.lib,-Map=app.map']");
  project.write("value.h", "#define VALUE 1\n__declspec(dllexport) int offered(void) { return 1; }\n");
  must(project.build({"--target", windows}));
  EXPECT_TRUE(contains(read_file(output_for(project, windows, "app.pdb")), "Microsoft C/C++ MSF"));
  EXPECT_TRUE(contains(read_file(output_for(project, windows, "app.lib")), "offered"));
  EXPECT_TRUE(contains(read_file(output_for(project, windows, "app.map")), "main.c.o"));
  const std::string program = read_file(output_for(project, windows, "app.exe"));
  EXPECT_TRUE(contains(program, "app.pdb"));
  EXPECT_TRUE(lacks(program, "/app.pdb"));
}

TEST(SideFile, MapIsKeptForMacOSAndWasi) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest(
      "[bin.app.macos]\nlinkFlags = ['-Wl,-map,a.map']\n[bin.app.wasi]\nlinkFlags = ['-Wl,-Map=a.map']");
  for (const char* target : {arm_macos, wasi}) {
    must(project.build({"--target", target}));
    EXPECT_TRUE(contains(read_file(output_for(project, target, "a.map")), "main.c.o")) << target;
  }
}

void write_wide_atomic(const Project& project) {
  project.extend_manifest("libs = ['atomic']");
  project.write("main.c", program_printing("(copy = wide).c + __atomic_is_lock_free(sizeof wide, &copy)",
                                           "struct big { long a, b, c; } copy;\n_Atomic struct big wide;"));
}

TEST_P(Line, LibatomicServesWideAtomics) {
  write_wide_atomic(project_);
  EXPECT_EQ(printed(project_.run()), "0\n");
}

TEST(Libatomic, IsThereForEveryTarget) {
  Project project;
  project.use_toolchain("zig");
  write_wide_atomic(project);
  for (const char* target : {arm_linux, musl, windows, arm_macos, wasi})
    must(project.build({"--target", target}));
}

TEST(Lto, LinkPrintsNothingAboutTheMachine) {
  Project project;
  project.extend_manifest("defines = ['" + unique_word() + "']\n[profile.release]\nlto = true");
  project.set_env("CC", need_program("clang-19"));
  for (const char* toolchain : {"host", "zig"}) {
    project.use_toolchain(toolchain);
    const Result result = project.build({"--release"});
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(lacks(result.text(), "cpuinfo"));
  }
}

TEST(Glibc, SystemLibraryOfAnotherTableLeavesABinaryAsItIs) {
  need(std::filesystem::exists("/usr/include/zlib.h"), "zlib's headers in /usr/include");
  Project project;
  project.use_toolchain("zig");
  project.manifest("[native]\nsources = ['lib.c']\n[bin.app]\nsources = ['main.c']");
  project.write("lib.c", "#include <stdio.h>\nint minor(void) { return __GLIBC_MINOR__; }\n");
  project.write("value.h", "int minor(void);\n#define VALUE minor()\n");
  EXPECT_EQ(printed(project.run()), "31\n");
  const std::string alone = read_file(project.output());

  project.write("z.c", R"(#include <gnu/libc-version.h>
#include <stdlib.h>
#include <zlib.h>
int main(void) { return !zlibVersion() || atoi(gnu_get_libc_version() + 2) < __GLIBC_MINOR__ || __GLIBC_MINOR__ == 31; }
)");
  project.neighbour("helper", "[native]\nlibs = ['z']");
  project.extend_manifest(R"([bin.other]
sources = ["z.c"]
libs = ["z"]
[test.unit]
sources = ["z.c"]
libs = ["z"]
[dev-dependencies]
helper = { path = "../helper" })");
  must(project.build());
  EXPECT_TRUE(same_bytes(read_file(project.output()), alone));
  EXPECT_EQ(project.test_report().tests(), Words{"unit passed"});
}

}  // namespace
}  // namespace tenon::test
