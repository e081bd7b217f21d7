// Libraries that Tenon does not build: prebuilt ones, the system's, and those that pkg-config knows.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

std::string answering(int number) { return "int answer(void) { return " + std::to_string(number) + "; }\n"; }

void call_answer(const Project& project) {
  project.write("main.c", program_printing("answer()", "int answer(void);"));
}

void need_zlib() { need(fs::exists("/usr/include/zlib.h"), "zlib's headers in /usr/include"); }

class Taking : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project_.use_toolchain(GetParam());
    call_answer(project_);
  }

  // A library outside the package, with its header and sdk.pc, whose flags define BONUS.
  void write_sdk(int bonus) {
    need_program("pkg-config");
    make_shared_library(project_, "../sdk/lib/libsdk.so", "libsdk.so", answering(40));
    project_.write("../sdk/include/sdk.h", "int answer(void);\n");
    describe_sdk(bonus);
    project_.set_env("PKG_CONFIG_PATH", project_.path("../sdk/pc"));
    project_.extend_manifest("pkgConfig = ['sdk']");
    project_.write("main.c", program_printing("answer() + BONUS", "#include <sdk.h>"));
  }

  void describe_sdk(int bonus, const Path& file = "../sdk/pc/sdk.pc") {
    project_.write(file, "prefix=" + project_.path("../sdk").string() +
                             "\nName: sdk\nDescription: answers\nVersion: 1\n"
                             "Libs: -L${prefix}/lib -lsdk\nCflags: -I${prefix}/include -DBONUS=" +
                             std::to_string(bonus) + "\n");
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, Taking, testing::Values("host", "zig"), parameter_name);

TEST_P(Taking, ArchivesThatCallEachOtherLinkInEitherOrder) {
  make_archive(
      project_, "liba.a",
      {"int last(void) { return 40; }", "int middle(void); int answer(void) { return middle() + 1; }"});
  make_archive(project_, "libb.a", {"int last(void); int middle(void) { return last() + 1; }"});
  for (const std::string order : {"'liba.a', 'libb.a'", "'libb.a', 'liba.a'"}) {
    project_.manifest("[bin.app]\nsources = ['main.c']\narchives = [" + order + "]");
    EXPECT_EQ(project_.run().out, "42\n") << order;
  }
}

TEST_P(Taking, ArchiveOfADependencyReachesTheLinkAndMayCallBack) {
  make_archive(project_, "../dep/libdep.a", {"int base(void); int answer(void) { return base() + 2; }"});
  make_archive(project_, "libown.a", {"int base(void) { return 40; }"});
  project_.neighbour("dep", "[native]\narchives = ['libdep.a']");
  project_.extend_manifest("archives = ['libown.a']\n[dependencies]\ndep = { path = '../dep' }");
  EXPECT_EQ(project_.run().out, "42\n");
}

TEST_P(Taking, UnusedMemberOfAnArchiveStaysOut) {
  make_archive(project_, "liba.a", {answering(42), "int absent(void); int main(void) { return absent(); }"});
  project_.extend_manifest("archives = ['liba.a']");
  EXPECT_EQ(project_.run().out, "42\n");
}

void replace_keeping_size_and_time(const Project& project, const Path& file, const Path& replacement) {
  ASSERT_EQ(fs::file_size(project.path(file)), fs::file_size(project.path(replacement)));
  const auto time = fs::last_write_time(project.path(file));
  project.write(file, project.read(replacement));
  fs::last_write_time(project.path(file), time);
}

TEST_P(Taking, ArchiveReplacedByOneOfTheSameSizeAndTimeIsLinkedAgain) {
  make_archive(project_, "liba.a", {answering(1)});
  make_archive(project_, "../liba.a", {answering(2)});
  project_.extend_manifest("archives = ['liba.a']");
  EXPECT_EQ(project_.run().out, "1\n");
  replace_keeping_size_and_time(project_, "liba.a", "../liba.a");
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_P(Taking, SharedLibraryReplacedByOneOfTheSameSizeAndTimeIsCopiedAgain) {
  make_shared_library(project_, "libx.so", "libx.so", answering(1));
  make_shared_library(project_, "../libx.so", "libx.so", answering(2));
  project_.extend_manifest("[native.linux]\ndylibs = ['libx.so']");
  EXPECT_EQ(project_.run().out, "1\n");
  replace_keeping_size_and_time(project_, "libx.so", "../libx.so");
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_P(Taking, SharedLibraryLiesBesideTheProgramUnderItsSonameAndMovesWithIt) {
  make_shared_library(project_, "../dep/vendor/libx.so", "libx.so.3", answering(42));
  project_.neighbour("dep", "[native.linux]\ndylibs = ['vendor/libx.so']");
  project_.extend_manifest("[dependencies]\ndep = { path = '../dep' }");
  must(project_.build());
  fs::rename(project_.output().parent_path(), project_.path("../moved"));
  project_.remove("out");
  project_.remove("../dep");
  EXPECT_TRUE(fs::is_regular_file(fs::symlink_status(project_.path("../moved/libx.so.3"))));
  EXPECT_EQ(project_.execute({project_.path("../moved/app")}).out, "42\n");
}

TEST_P(Taking, TestFindsASharedLibraryAndRunsAgainWhenThatChanges) {
  project_.manifest("[native.linux]\ndylibs = ['libx.so']\n[test.unit]\nsources = ['unit.c']");
  project_.write("unit.c", "int answer(void);\nint main(void) { return answer(); }\n");
  make_shared_library(project_, "libx.so", "libx.so", answering(0));
  EXPECT_EQ(project_.test_report().tests(), Words{"unit passed"});
  EXPECT_EQ(project_.execute({project_.output("tests/unit")}).status, 0);
  make_shared_library(project_, "libx.so", "libx.so", answering(1));
  EXPECT_EQ(project_.test_report({}, 1).tests(), Words{"unit failed"});
}

TEST_P(Taking, PkgConfigGivesHeadersDefinesAndALibraryThatIsFoundAtRunTime) {
  write_sdk(2);
  must(project_.build());
  EXPECT_EQ(project_.execute({project_.output()}).out, "42\n");
  EXPECT_EQ(project_.build_report().ran(), Words{});
}

TEST_P(Taking, EditedPcFileAndOneThatNewlyShadowsItAreSeen) {
  write_sdk(1);
  project_.set_env("PKG_CONFIG_PATH",
                   project_.path("../first").string() + ":" + project_.path("../sdk/pc").string());
  EXPECT_EQ(project_.run().out, "41\n");
  describe_sdk(2);
  EXPECT_EQ(project_.run().out, "42\n");
  describe_sdk(3, "../first/sdk.pc");
  EXPECT_EQ(project_.run().out, "43\n");
}

TEST_P(Taking, EditedHeaderOfALibraryFromPkgConfigIsSeen) {
  write_sdk(2);
  EXPECT_EQ(project_.run().out, "42\n");
  project_.write("../sdk/include/sdk.h", "#define answer() 5\n");
  EXPECT_EQ(project_.run().out, "7\n");
}

TEST_P(Taking, PkgConfigFindsALibraryOfTheSystem) {
  need_zlib();
  project_.extend_manifest("pkgConfig = ['zlib']");
  project_.write("main.c", program_printing("adler32(1, (const Bytef*)\"\", 1)", "#include <zlib.h>"));
  EXPECT_EQ(project_.run().out, "65537\n");
}

TEST_P(Taking, MissingLibraryNamesThePlacesSearchedAndTheKey) {
  project_.extend_manifest("libs = ['nowhere']");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0002"));
  for (const char* part : {"nowhere", "/usr/lib/x86_64-linux-gnu", "libs"}) {
    EXPECT_TRUE(contains(result.err, part));
  }
  EXPECT_TRUE(contains(result.err, project_.place_of("nowhere")));
}

TEST(Order, LibraryThatTwoPackagesNameComesAfterTheArchiveThatNeedsIt) {
  Project project;
  project.set_env("CC", "cc -fuse-ld=bfd -Wl,--as-needed");
  make_archive(
      project, "../late/libcube.a",
      {"#include <math.h>\nvolatile double cube = 74088; int answer(void) { return cbrt(cube) + .5; }"});
  project.neighbour("early", "[native]\nlibs = ['m']");
  project.neighbour("late", "[native]\narchives = ['libcube.a']\nlibs = ['m']");
  project.extend_manifest("[dependencies]\nearly = { path = '../early' }\nlate = { path = '../late' }");
  call_answer(project);
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(Order, PairedLinkFlagsOfTwoPackagesStayWholeAndInOrder) {
  need_zlib();
  Project project;
  project.set_env("CC", "cc -fuse-ld=bfd");
  project.neighbour("dep",
                    "[native]\nlinkFlags = ['-Xlinker', '--wrap=tens', '-Wl,-Bstatic', '-Wl,-Bdynamic']");
  project.extend_manifest(R"(linkFlags = ["-Xlinker", "--wrap=ones", "-Wl,-Bstatic", "-lz", "-Wl,-Bdynamic"]
[dependencies]
dep = { path = "../dep" })");
  project.write("wrapped.c", "int __wrap_tens(void) { return 40; }\nint __wrap_ones(void) { return 1; }\n");
  project.write("main.c", program_printing("tens() + ones() + adler32(0, 0, 0)",
                                           "#include <zlib.h>\nint tens(void), ones(void);"));
  EXPECT_EQ(project.run().out, "42\n");
  const std::string needed = printed(project.execute({"readelf", "--dynamic", project.output()}));
  EXPECT_TRUE(contains(needed, "libc.so"));
  EXPECT_TRUE(lacks(needed, "libz.so"));
}

TEST(Prebuilt, FileThatIsAbsentOrOutsideThePackageIsRefusedAtItsLine) {
  Project project;
  make_archive(project, "../liboutside.a", {answering(1)});
  for (const std::string file : {"libabsent.a", "../liboutside.a"}) {
    project.manifest("[bin.app]\nsources = ['main.c']\narchives = ['" + file + "']");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "PKG0002"));
    EXPECT_TRUE(contains(result.err, project.place_of(file)));
  }
}

TEST(Prebuilt, SharedLibraryBelongsInTheTableOfASystem) {
  Project project;
  make_shared_library(project, "libx.so", "libx.so", answering(1));
  project.extend_manifest("[native]\ndylibs = ['libx.so']");
  EXPECT_TRUE(refused(project.build(), "PKG0003"));
}

TEST(Prebuilt, SharedLibraryWithoutASonameIsRefusedWithTheWayToGiveItOne) {
  Project project;
  make_shared_library(project, "vendor/libx.so", "", answering(1));
  project.extend_manifest("[native.linux]\ndylibs = ['vendor/libx.so']");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "BLD0006"));
  EXPECT_TRUE(contains(result.err, project.place_of("vendor/libx.so")));
  EXPECT_TRUE(contains(result.err, "-soname"));
}

TEST(Prebuilt, SharedLibraryThatNamesItsBuildFolderIsRefused) {
  Project project;
  make_shared_library(project, "libx.so", "/home/builder/libx.so", answering(1));
  project.extend_manifest("[native.linux]\ndylibs = ['libx.so']");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "BLD0006"));
  EXPECT_TRUE(contains(result.err, "/home/builder/libx.so"));
}

TEST(Prebuilt, TwoSharedLibrariesOfOneNameAreRefused) {
  Project project;
  make_shared_library(project, "old/libx.so", "libx.so", answering(1));
  make_shared_library(project, "new/libx.so", "libx.so", answering(2));
  project.extend_manifest("[native.linux]\ndylibs = ['old/libx.so', 'new/libx.so']");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "BLD0006"));
  EXPECT_TRUE(contains(result.err, "old/libx.so"));
  EXPECT_TRUE(contains(result.err, "new/libx.so"));
}

// Builds the neighbour `x` as a shared library, and returns the folder that holds it.
Path build_shared_neighbour(Project& project, const std::string& target, const std::string& keys = "") {
  project.neighbour("x", "[native]\nsources = ['x.c']\n" + keys);
  project.write("../x/x.c", answering(42));
  must(project.build({"-C", "../x", "--lib", "--shared", "--target", target}));
  return project.path("../x/out/debug") / target;
}

TEST(Prebuilt, DllIsLinkedThroughItsImportLibraryAndLiesBesideTheProgram) {
  Project project;
  prepare_to_run(project, windows);
  const Path made = build_shared_neighbour(project, windows);
  copy_file(project, made / "x.dll", "vendor/x.dll");
  copy_file(project, made / "libx.dll.a", "vendor/libx.dll.a");
  project.extend_manifest("[native.windows]\ndylibs = [{ dll = 'vendor/x.dll', lib = 'vendor/libx.dll.a' }]");
  call_answer(project);
  EXPECT_EQ(printed(project.run({"--target", windows})), "42\n");
  EXPECT_TRUE(project.has(output_for(project, windows, "x.dll")));
}

TEST(Prebuilt, MacProgramLooksForItsDylibInItsOwnFolder) {
  Project project;
  project.use_toolchain("zig");
  copy_file(project, build_shared_neighbour(project, arm_macos) / "libx.dylib", "vendor/libx.dylib");
  project.extend_manifest("[native.macos]\ndylibs = ['vendor/libx.dylib']");
  call_answer(project);
  must(project.build({"--target", arm_macos}));
  const Path program = output_for(project, arm_macos, "app");
  EXPECT_TRUE(contains(objdump(project, {"--macho", "--dylibs-used"}, program), "@rpath/libx.dylib"));
  const std::string run_paths = objdump(project, {"--macho", "--rpaths"}, program);
  EXPECT_TRUE(contains(run_paths, "@loader_path") || contains(run_paths, "@executable_path")) << run_paths;
  EXPECT_TRUE(project.has(output_for(project, arm_macos, "libx.dylib")));
}

TEST(Prebuilt, DylibThatNamesItsBuildFolderIsRefused) {
  Project project;
  project.use_toolchain("zig");
  const Path made = build_shared_neighbour(project, arm_macos,
                                           "linkFlags = ['-Wl,-install_name,/Users/builder/libx.dylib']");
  copy_file(project, made / "libx.dylib", "libx.dylib");
  project.extend_manifest("[native.macos]\ndylibs = ['libx.dylib']");
  const Result result = project.build({"--target", arm_macos});
  EXPECT_TRUE(refused(result, "BLD0006"));
  EXPECT_TRUE(contains(result.err, "@rpath/"));
}

TEST(System, LibrariesOfWindowsLinkFromLinux) {
  Project project;
  prepare_to_run(project, windows);
  project.extend_manifest("[native.windows]\nlibs = ['ws2_32', 'winmm', 'm']");
  project.write("main.c", program_printing("WSAStartup(0x202, &data) + timeBeginPeriod(1) + ntohs(0x2a00)",
                                           "#include <winsock2.h>\n#include <mmsystem.h>\nWSADATA data;"));
  EXPECT_EQ(printed(project.run({"--target", windows})), "42\n");
}

TEST(System, LibraryOfThisMachineIsNotFoundForAnotherTarget) {
  need_zlib();
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest("libs = ['z']");
  EXPECT_EQ(project.run().out, "1\n");
  for (const char* target : {arm_linux, musl, windows}) {
    const Result result = project.build({"--target", target});
    EXPECT_TRUE(refused(result, "LNK0002")) << target;
    EXPECT_TRUE(contains(result.err, project.place_of("libs")));
  }
}

TEST(PkgConfig, VariableNamesAnotherProgram) {
  Project project;
  project.write("../tools/bin/other-config",
                "#!/bin/sh\ncase \"$*\" in *--cflags*) echo -DVALUE=42 ;; esac\n");
  fs::permissions(project.path("../tools/bin/other-config"), fs::perms::owner_exec, fs::perm_options::add);
  project.set_env("PKG_CONFIG", project.path("../tools/bin/other-config"));
  project.extend_manifest("pkgConfig = ['anything']");
  project.write("value.h", "");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(PkgConfig, AbsentProgramAndUnknownNameAreRefused) {
  Project project;
  project.extend_manifest("pkgConfig = ['no-such-module']");
  const Result unknown = project.build();
  EXPECT_TRUE(refused(unknown, "BLD0004"));
  EXPECT_TRUE(contains(unknown.err, project.place_of("no-such-module")));

  project.set_env("PKG_CONFIG", "no-such-program");
  const Result absent = project.build();
  EXPECT_TRUE(refused(absent, "BLD0004"));
  EXPECT_TRUE(contains(absent.err, "no-such-program"));
}

TEST(PkgConfig, AnswersForThisMachineAlone) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest("[native.linux]\npkgConfig = ['zlib']");
  const Result result = project.build({"--target", arm_linux});
  EXPECT_TRUE(refused(result, "BLD0004"));
  EXPECT_TRUE(contains(result.err, project.place_of("pkgConfig")));
  EXPECT_EQ(project.build({"--target", windows}).status, 0);
}

TEST(Frameworks, BelongInATableForMacOS) {
  Project project;
  for (const std::string table : {"native", "native.linux", "native.unix", "native.aarch64"}) {
    project.manifest("[" + table + "]\nframeworks = ['Cocoa']");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "PKG0003")) << table;
    EXPECT_TRUE(contains(result.err, "macos"));
  }
}

TEST(Frameworks, NeedAMacAndHinderNoOtherTarget) {
  Project project;
  project.use_toolchain("zig");
  project.extend_manifest(
      "[native.macos]\nframeworks = ['Cocoa']\n[native.x86_64-macos]\nframeworks = ['IOKit']");
  EXPECT_EQ(project.run().out, "1\n");
  const Result result = project.build({"--target", arm_macos});
  EXPECT_TRUE(refused(result, "BLD0004"));
  EXPECT_TRUE(contains(result.err, project.place_of("Cocoa")));
}

}  // namespace
}  // namespace tenon::test
