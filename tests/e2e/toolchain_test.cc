// Both toolchains: the languages that they build, the same bytes everywhere, and debuggers and editors.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

class Toolchain : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Toolchain, testing::Values("host", "zig"), parameter_name);

TEST_P(Toolchain, LinksCWithCxxAndAssembly) {
  Project project;
  project.use_toolchain(GetParam());
  project.manifest("[native]\nsources = ['lib/*']\ndefines = ['TWENTY=20']\n[bin.app]\nsources = ['main.c']");
  const std::string plain_stack = ".section .note.GNU-stack, \"\", @progbits\n";
  project.write("lib/plain.s", ".data\n.globl plain\nplain: .long 1\n" + plain_stack);
  project.write("lib/macro.S", ".data\n.globl macro\nmacro: .long TWENTY\n" + plain_stack);
  project.write("lib/caught.cc", R"(#include <stdexcept>
#include <string>
extern "C" int caught() {
  try {
    throw std::runtime_error("300");
  } catch (const std::exception& error) {
    return std::stoi(error.what());
  }
}
)");
  project.write("main.c",
                program_printing("plain + macro + caught()", "extern int plain, macro, caught(void);"));
  const Result result = project.run();
  EXPECT_EQ(result.out, "321\n");
  EXPECT_TRUE(lacks(result.err, "warning"));
}

TEST_P(Toolchain, LanguageStandardsHaveDefaultsAndCanBeSet) {
  Project project;
  project.use_toolchain(GetParam());
  project.manifest("[bin.app]\nsources = ['main.c', 'year.cpp']");
  project.write("year.cpp", "extern \"C\" int cxx_year() { return __cplusplus / 100; }\n");
  project.write("main.c",
                program_printing("__STDC_VERSION__ / 100 * 10000 + cxx_year()", "int cxx_year(void);"));
  EXPECT_EQ(project.run().out, "20172017\n");
  project.extend_manifest("cStd = 'c11'\ncxxStd = 'c++20'");
  EXPECT_EQ(project.run().out, "20112020\n");
}

TEST_P(Toolchain, LinksTheSystemsUsualLibrariesAndTakesLinkFlags) {
  Project project;
  project.use_toolchain(GetParam());
  project.extend_manifest("libs = ['m', 'pthread', 'dl']\nlinkFlags = ['-Wl,--wrap=answer']");
  project.write("wrapped.c", "int __wrap_answer(void) { return 40; }\n");
  project.write("main.c", program_printing("answer() + cbrt(cube) + !pthread_self()",
                                           "#include <math.h>\n#include <pthread.h>\n"
                                           "volatile double cube = 8;\nint answer(void);"));
  EXPECT_EQ(project.run().out, "42\n");
}

TEST_P(Toolchain, HeaderThatNewlyShadowsAnotherIsSeen) {
  Project project{"two-include-folders"};
  project.use_toolchain(GetParam());
  EXPECT_EQ(project.run().out, "1\n");
  project.write("first/value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST_P(Toolchain, OtherFolderCacheUmaskUserAndClockGiveTheSameBytes) {
  need_root();
  Project here{"stamp"};
  here.use_toolchain(GetParam());
  ASSERT_EQ(here.build().status, 0);

  Project there{"stamp", "far/far away"};
  there.use_toolchain(GetParam());
  there.use_cache(there.path("../own-cache"));
  there.use_ordinary_user();
  ASSERT_EQ(there.execute({"chmod", "-R", "go=", "."}).status, 0);
  ASSERT_EQ(there.execute({"touch", "-d", "2001-02-03", "src/main.c"}).status, 0);
  there.command().umask = 077;
  there.command().words = {need_program("faketime"), "--exclude-monotonic", "-f", "+400d"};
  there.set_env("TZ", "Asia/Tokyo");
  ASSERT_NE(there.execute({"date", "+%Y"}).out, here.execute({"date", "+%Y"}).out);
  ASSERT_EQ(there.build().status, 0);

  EXPECT_TRUE(same_bytes(read_file(here.output()), read_file(there.output())));
}

TEST_P(Toolchain, SecondCheckoutOnOneCacheRunsNothing) {
  Project first{"stamp"};
  Project second{"stamp", "some/other place"};
  second.command().umask = 077;
  for (Project* project : {&first, &second}) {
    project->use_toolchain(GetParam());
    project->use_cache(first.cache());
  }
  ASSERT_EQ(first.build().status, 0);
  EXPECT_EQ(second.build_report().ran(), Words{});
  EXPECT_TRUE(same_bytes(read_file(first.output()), read_file(second.output())));
}

TEST(Zig, MakesItsRuntimeUnderLandlock) {
  need_zig();
  Project project;
  project.use_sandbox("landlock");
  EXPECT_EQ(project.tenon({"run", "--sandbox", "landlock"}).out, "1\n");
}

TEST_P(Toolchain, BuildsUnderLandlockWhatItBuildsUnderNamespaces) {
  Project first{"stamp"};
  Project second{"stamp", "other"};
  first.use_sandbox("namespaces");
  second.use_sandbox("landlock");
  for (Project* project : {&first, &second}) {
    project->use_toolchain(GetParam());
    // A comment of its own keeps each from taking the other's object out of a shared cache.
    project->write("src/main.c", project->read("src/main.c") + "// " + unique_word() + "\n");
    project->extend_manifest("flags = ['-gdwarf-4']");  // version 5 may hold a checksum of the source
    EXPECT_TRUE(contains(testing::PrintToString(project->build_report().ran("compile")), "src/main.c"));
  }
  EXPECT_TRUE(same_bytes(read_file(first.output()), read_file(second.output())));
}

TEST_P(Toolchain, GdbShowsTheSourceOfEveryKindOfUnitWithNoSetUp) {
  const Path gdb = need_program("gdb");
  Project project{"stamp"};
  project.use_toolchain(GetParam());
  ASSERT_EQ(project.build().status, 0);
  const Result session = project.execute({gdb, "-batch", "-nx", "-ex", "break main", "-ex", "break lib_file",
                                          "-ex", "break tree_file", "-ex", "run", "-ex", "continue", "-ex",
                                          "continue", project.output()});
  for (const char* line :
       {"own_file = __FILE__;", "dependency_file = __FILE__;", "vendored_file = __FILE__;"}) {
    EXPECT_TRUE(contains(session.out, line));
  }
}

void expect_clangd_to_be_clean(Project& project, const std::string& source) {
  const Result check =
      project.execute({need_program("clangd-19"), "--check=" + source, "--check-locations=false"});
  EXPECT_EQ(check.status, 0);
  EXPECT_TRUE(contains(check.err, "Compile command from CDB"));
  EXPECT_TRUE(contains(check.err, "All checks completed, 0 errors"));
}

TEST_P(Toolchain, ClangdIsCleanOnAnExampleWithNoSetUp) {
  Project project{Example{"hello"}};
  project.use_toolchain(GetParam());
  ASSERT_EQ(project.build().status, 0);
  expect_clangd_to_be_clean(project, "src/main.c");
}

TEST_P(Toolchain, ClangdFindsGeneratedHeadersAndThoseOfDependencies) {
  Project project{"stamp"};
  project.use_toolchain(GetParam());
  ASSERT_EQ(project.build().status, 0);
  expect_clangd_to_be_clean(project, "src/main.c");
  expect_clangd_to_be_clean(project, "lib/src/lib.c");
}

TEST_P(Toolchain, ClangdFindsTheCxxLibrary) {
  Project project;
  project.use_toolchain(GetParam());
  project.manifest("[native]\nsources = ['size.cc']");
  project.write("size.cc", "#include <cstdlib>\nint size(int n) { return std::abs(n); }\n");
  ASSERT_EQ(project.build().status, 0);
  expect_clangd_to_be_clean(project, "size.cc");
}

// Coverage counters are the hard case: gcc records where they are to be written.
TEST(Reproducible, DebugAndCoverageBuildsNameNoFolderUnderEitherBackEnd) {
  Project first{"stamp", "first-folder"};
  Project second{"stamp", "second-folder"};
  first.use_sandbox("namespaces");
  second.use_sandbox("landlock");
  for (Project* project : {&first, &second}) {
    project->extend_manifest(R"(
[profile.counted]
inherits = "debug"
flags = ["-fprofile-arcs", "-frandom-seed=1"]
linkFlags = ["-fprofile-arcs"])");
  }
  for (const std::string profile : {"debug", "counted"}) {
    SCOPED_TRACE(profile);
    ASSERT_EQ(first.build({"--profile", profile}).status, 0);
    ASSERT_EQ(second.build({"--profile", profile}).status, 0);
    const std::string program = read_file(first.output("app", profile));
    EXPECT_TRUE(same_bytes(program, read_file(second.output("app", profile))));
    EXPECT_TRUE(lacks(program, first.root().parent_path().string()));
  }
}

// Prints 1 when zig's clang compiled it, and 0 when gcc did.
constexpr const char* compiler_header = "#ifdef __clang__\n#define VALUE 1\n#else\n#define VALUE 0\n#endif\n";

TEST(Choice, ZigIsTheDefaultThenTheManifestThenTheOption) {
  Project project;
  project.use_toolchain("zig");
  project.set_env("CC", need_program("gcc").filename());
  project.write("value.h", compiler_header);
  EXPECT_EQ(project.tenon({"run"}).out, "1\n");
  project.extend_manifest("[toolchain]\nuse = 'host'");
  EXPECT_EQ(project.tenon({"run"}).out, "0\n");
  EXPECT_EQ(project.tenon({"run", "--toolchain", "zig"}).out, "1\n");
}

TEST(Choice, MissingZigIsAnErrorNotAChangeOfToolchain) {
  Project project;
  project.set_env("TENON_TOOLCHAIN_DIR", project.path("../absent"));
  const Result result = project.tenon({"build"});
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "--toolchain host"));
  EXPECT_FALSE(project.has(project.output()));
}

TEST(Choice, MissingHostCompilerIsNamed) {
  Project project;
  project.set_env("CC", "no-such-compiler");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "no-such-compiler"));
}

TEST(Choice, CcAndCxxMayHoldWordsAndAreFollowed) {
  Project project;
  project.manifest("[bin.app]\nsources = ['main.c', 'tens.cc']");
  project.write("main.c", program_printing("tens() + ONES", "int tens(void);"));
  project.write("tens.cc", "extern \"C\" int tens() { return TENS; }\n");
  project.set_env("CC", "cc -DONES=1");
  project.set_env("CXX", "c++ -DTENS=20");
  EXPECT_EQ(project.run().out, "21\n");
  project.set_env("CC", "cc -DONES=2");
  EXPECT_EQ(project.run().out, "22\n");
}

TEST(Choice, HostCompilerMayBeClang) {
  Project project;
  project.set_env("CC", fs::canonical(need_program("clang-19")));
  project.write("value.h", compiler_header);
  EXPECT_EQ(project.run().out, "1\n");
}

TEST(Zig, SeesNoHeaderOfTheHost) {
  Project project;
  project.write("value.h",
                "#define VALUE HOST\n#if __has_include(\"/usr/include/stdio.h\")\n"
                "#define HOST 1\n#else\n#define HOST 0\n#endif\n");
  EXPECT_EQ(project.run().out, "1\n");
  project.use_toolchain("zig");
  EXPECT_EQ(project.run().out, "0\n");
}

TEST(Zig, ReachesALibraryOfTheHostThatThePackageAsksFor) {
  need(fs::exists("/usr/include/archive.h"), "libarchive's headers in /usr/include");
  Project project;
  project.use_toolchain("zig");
  project.write("main.c", program_printing("archive_version_number() / 1000000", "#include <archive.h>"));
  EXPECT_EQ(project.build_report({}, 1).failed(), Words{"main.c"});
  project.extend_manifest("libs = ['archive']");
  EXPECT_EQ(project.run().out, "3\n");
}

}  // namespace
}  // namespace tenon::test
