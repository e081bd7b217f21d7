// Libraries with `shared = true`.

#include <gtest/gtest.h>

#include "link/tools.h"
#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

std::string manifest_with(const std::string& core, const std::string& extra, const std::string& more = {}) {
  return "[lib.core]\n" + keys_of("core") + core + "\n[lib.extra]\n" + keys_of("extra") + extra +
         "\n[bin.app]\nsources = ['main.c']\nuses = ['extra', 'core']\n[test.t]\nsources = ['main.c']\nuses "
         "= ['extra']\n" +
         more;
}

// The program prints 3 if it and `extra` share one `core`, whose constructor ran once.
void write_sources(const Project& project) {
  write_function(project, ".", "extra", "core()", {"core"});
  project.write("core/core.h", "int core(void);\n");
  project.write("core/core.c",
                "static int count;\n__attribute__((constructor)) static void start(void) { ++count; }\nint "
                "core(void) { return ++count; }\n");
  project.write("main.c",
                program_printing("extra() ? core() : 0", "#include \"extra.h\"\n#include \"core.h\""));
}

class SharedFor : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, SharedFor, testing::Values(x86_linux, arm_linux, musl, windows), target_name);

TEST_P(SharedFor, ProgramAndLibraryShareOneCopy) {
  Project project;
  prepare_to_run(project, GetParam());
  write_sources(project);
  for (const char* core : {"shared = true\nsoVersion = '1.2'", ""}) {
    project.manifest(manifest_with(core, "shared = true\nuses = ['core']"));
    EXPECT_EQ(printed(project.run({"--target", GetParam()})), "3\n") << core;
  }
}

class SharedCxxFor : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, SharedCxxFor, testing::Values(x86_linux, arm_linux, windows), target_name);

TEST_P(SharedCxxFor, ExceptionsAndStringsCrossTheLibrarysEdge) {
  Project project;
  prepare_to_run(project, GetParam());
  project.manifest("[native]\nsources = ['lib.cc']\nshared = true\n[bin.app]\nsources = ['main.cc']");
  project.write("lib.cc",
                "#include <stdexcept>\n#include <string>\nvoid fail(std::string text) { throw "
                "std::out_of_range(text + \"!\"); }\n");
  project.write("main.cc",
                "#include <iostream>\nvoid fail(std::string);\nint main() { try { fail(\"a long text that is "
                "on the heap\"); } "
                "catch (const std::exception& error) { std::cout << error.what() << '\\n'; } }\n");
  EXPECT_EQ(printed(project.run({"--target", GetParam()})), "a long text that is on the heap!\n");
}

TEST(Shared, LibraryForMacosNamesTheOneThatItUses) {
  Project project;
  project.use_toolchain("zig");
  write_sources(project);
  project.manifest(manifest_with("shared = true", "shared = true\nuses = ['core']"));
  must(project.build({"--target", arm_macos}));
  EXPECT_TRUE(contains(
      objdump(project, {"--macho", "--dylibs-used"}, output_for(project, arm_macos, "libextra.dylib")),
      "@rpath/libcore.dylib"));
}

TEST(Shared, LibraryNamesWhatItUsesAndTestsFindBoth) {
  Project project;
  write_sources(project);
  project.manifest(manifest_with("shared = true\nsoVersion = '1.2'", "shared = true\nuses = ['core']"));
  EXPECT_EQ(project.test_report().only("test")["output"], "3\n");
  EXPECT_EQ(project.execute({project.output("tests/t")}).out, "3\n");
  EXPECT_EQ(exported_by(project, project.output("libextra.so")), Words{"extra"});
  EXPECT_TRUE(contains(project.tenon({"audit", "libextra.so"}).out, "libcore.so.1"));
  EXPECT_EQ(project.tenon({"audit", "app", "--deny", "prebuilt"}).status, 0);
}

TEST(Shared, FilesGoWhenALibraryBecomesStatic) {
  Project project;
  write_sources(project);
  project.manifest(manifest_with("shared = true\nsoVersion = '1.2'", "uses = ['core']"));
  must(project.test());
  project.manifest(manifest_with("", "uses = ['core']"));
  must(project.test());
  for (const char* name : {"libcore.so", "libcore.so.1", "libcore.so.1.2", "tests/libcore.so.1"}) {
    EXPECT_FALSE(std::filesystem::exists(std::filesystem::symlink_status(project.output(name)))) << name;
  }
}

TEST(Shared, ProgramGetsWhatALibraryHoldsAndDoesNotExport) {
  Project project;
  write_sources(project);
  project.manifest(manifest_with("", "shared = true\nuses = ['core']\nexports = ['extra']"));
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Shared, StaticLibraryInTwoSharedOnesIsRefusedWithBothNames) {
  Project project;
  write_sources(project);
  write_function(project, ".", "third", "core()", {"core"});
  project.manifest(manifest_with("", "shared = true\nuses = ['core']",
                                 "[lib.third]\nshared = true\nuses = ['core']\n" + keys_of("third")));
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "LNK0005"));
  EXPECT_TRUE(contains(result.err, "'core' would be in both of the shared libraries 'extra' and 'third'"));
}

TEST(Shared, InstalledLibrariesServePkgConfigAndTheProgram) {
  Project project;
  write_sources(project);
  project.manifest(manifest_with("shared = true\nsoVersion = '1.2'", "shared = true\nuses = ['core']"));
  must(project.tenon({"install", "--toolchain", "host", "--prefix", "../prefix"}));
  project.clean();
  EXPECT_EQ(project.execute({project.path("../prefix/bin/app")}).out, "3\n");
  EXPECT_FALSE(project.has("../prefix/lib/libcore.a"));
  EXPECT_EQ(project
                .execute({"sh", "-c",
                          "cc main.c $(PKG_CONFIG_PATH=../prefix/lib/pkgconfig pkg-config --cflags --libs "
                          "extra) -o ../user && "
                          "LD_LIBRARY_PATH=../prefix/lib ../user"})
                .out,
            "3\n");
}

TEST(Shared, InstalledLibraryServesAllOfANeededOneWhoseHeadersItPassesOn) {
  Project project;
  write_function(project, "base", "used", "1");
  write_function(project, "base", "spare", "40");
  write_function(project, "top", "top", "used() + 1", {"used/used"});
  project.manifest(
      "[lib.base]\nsources = ['base/**/*.c']\ninclude = ['base']\nlink = 'needed'\n"
      "[lib.top]\nsources = ['top/**/*.c']\ninclude = ['top']\nshared = true\nuses = ['base']");
  project.write(
      "../user.c",
      "#include <spare/spare.h>\n#include <top/top.h>\nint main(void) { return top() + spare(); }\n");
  must(project.tenon({"install", "--toolchain", "host", "--prefix", "../prefix"}));
  EXPECT_EQ(
      project
          .execute({"sh", "-c",
                    "cc ../user.c $(PKG_CONFIG_PATH=../prefix/lib/pkgconfig pkg-config --cflags --libs top) "
                    "-o ../user && LD_LIBRARY_PATH=../prefix/lib ../user"})
          .status,
      42);
}

TEST(Shared, CoverageCountsItsLinesWithEitherCompiler) {
  for (const char* toolchain : {"host", "zig"}) {
    Project project;
    project.use_toolchain(toolchain);
    write_sources(project);
    project.manifest(manifest_with("shared = true", "uses = ['core']"));
    must(project.test({"--profile", "coverage"}));
    const std::string report = project.read(project.output("lcov.info", "coverage"));
    EXPECT_TRUE(contains(report.substr(report.find("SF:core/core.c")), "DA:3,2\n")) << toolchain;
  }
}

}  // namespace
}  // namespace tenon::test
