// What `tenon install` puts under a prefix works from anywhere, and for other build tools.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

Result install(Project& project, const Path& prefix, Words words = {}) {
  words.insert(words.end(), {"--prefix", project.path(prefix)});
  return project.start("install", words).wait();
}

// Installs, then leaves nothing but a prefix in another place, which it returns.
Path install_and_move(Project& project, const Words& words = {}) {
  must(install(project, "../prefix", words));
  fs::rename(project.path("../prefix"), project.path("../moved"));
  project.remove("out");
  return project.path("../moved");
}

Words files_in(const Path& prefix) {
  Words names;
  for (const Path& file : files_below(prefix)) {
    names.push_back(file.lexically_relative(prefix));
  }
  return names;
}

bool needs_library(Project& project, const Path& program) {
  return contains(printed(project.execute({"readelf", "--dynamic", program})), "libapp.so");
}

class Install : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_toolchain(GetParam()); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, Install, testing::Values("host", "zig"), parameter_name);

TEST_P(Install, PlainCcLinksTheSharedLibrary) {
  write_throwing_library(project_);
  project_.extend_manifest("soVersion = '1.2.3'");
  const std::string prefix = install_and_move(project_);
  must(link_with_cc(project_, "../user",
                    {"main.c", "-I" + prefix + "/include", "-L" + prefix + "/lib", "-lapp",
                     "-Wl,-rpath," + prefix + "/lib"}));
  EXPECT_EQ(project_.execute({project_.path("../user")}).out, "42\n");
  EXPECT_TRUE(needs_library(project_, "../user"));
  EXPECT_EQ(fs::canonical(prefix + "/lib/libapp.so"), prefix + "/lib/libapp.so.1.2.3");
}

TEST_P(Install, MakefileLinksEitherLibraryThroughPkgConfig) {
  write_throwing_library(project_);
  project_.write("../user/main.c", project_.read("main.c"));
  project_.write("../user/Makefile",
                 "user: main.c\n\t$(CC) main.c -o $@ $(shell pkg-config --cflags --libs $(KIND) app)\n");
  project_.set_env("PKG_CONFIG_PATH", project_.path("../moved/lib/pkgconfig"));

  const Path prefix = install_and_move(project_, {"--static"});
  EXPECT_EQ(project_.execute({"pkg-config", "--modversion", "app"}).out, "1.2.3\n");
  must(project_.execute({need_program("make"), "-C", "../user", "KIND=--static"}));
  EXPECT_FALSE(needs_library(project_, "../user/user"));
  EXPECT_EQ(project_.execute({project_.path("../user/user")}).out, "42\n");

  project_.remove(prefix);
  install_and_move(project_);
  must(project_.execute({need_program("make"), "-C", "../user", "--always-make"}));
  EXPECT_TRUE(needs_library(project_, "../user/user"));
  project_.set_env("LD_LIBRARY_PATH", prefix / "lib");
  EXPECT_EQ(project_.execute({project_.path("../user/user")}).out, "42\n");
}

TEST_P(Install, CMakeFindsThePackageAndLinksEachOfItsTargets) {
  const Path cmake = need_program("cmake");
  write_throwing_library(project_);
  project_.extend_manifest(R"(publicDefines = ['WORDS="a b"'])");
  const Path prefix = install_and_move(project_);
  project_.write("../user/main.c", program_printing("caught() * sizeof WORDS", "#include <app.h>"));
  project_.write("../user/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(app 1.2 REQUIRED)
foreach(kind app static shared)
  add_executable(with_${kind} main.c)
  target_link_libraries(with_${kind} app::${kind})
endforeach()
)");
  must(
      project_.execute({cmake, "-S", "../user", "-B", "../built", "-DCMAKE_PREFIX_PATH=" + prefix.string()}));
  must(project_.execute({cmake, "--build", "../built"}));
  for (const std::string kind : {"app", "static", "shared"}) {
    const Path program = project_.path("../built/with_" + kind);
    EXPECT_EQ(project_.execute({program}).out, "168\n") << kind;
    EXPECT_EQ(needs_library(project_, program), kind != "static") << kind;
  }
}

TEST_P(Install, ProgramFindsItsSharedLibraryAndPluginWithAllElseGone) {
  make_shared_library(project_, "vendor/libx.so", "libx.so.1", "int tens(void) { return 40; }");
  project_.manifest(R"([native.linux]
dylibs = ["vendor/libx.so"]
libs = ["dl"]
[bin.app]
sources = ["main.c"]
[plugin.extra]
sources = ["extra.c"])");
  project_.write("extra.c", "int ones = 2;\n");
  project_.write("main.c", program_printing(R"(tens() + *(int*)dlsym(dlopen("extra.so", RTLD_NOW), "ones"))",
                                            "#include <dlfcn.h>\nint tens(void);"));
  const Path prefix = install_and_move(project_);
  project_.remove("vendor");
  if (GetParam() == "host") {
    project_.remove(project_.cache());  // zig's is shared with other tests
  }
  EXPECT_EQ(run({prefix / "bin/app"}).out, "42\n");
}

TEST_P(Install, PrefixWithASpaceAndAQuotedDefineArriveWholeThroughPkgConfig) {
  project_.manifest(R"([native]
sources = ["lib.c"]
include = ["include"]
publicDefines = ['GREETING="two  words"'])");
  project_.write("lib.c", "int answer(void) { return 42; }\n");
  project_.write("include/app.h", "int answer(void);\n");
  must(install(project_, "../é dir"));

  project_.neighbour("user", "[bin.user]\nsources = ['main.c']\npkgConfig = ['app']");
  project_.write(
      "../user/main.c",
      "#include <app.h>\n#include <stdio.h>\nint main(void) { printf(GREETING \" %d\", answer()); }\n");
  project_.set_env("PKG_CONFIG_PATH", project_.path("../é dir/lib/pkgconfig"));
  EXPECT_EQ(project_.run({"-C", "../user"}).out, "two  words 42");
}

void write_plain_library(const Project& project) {
  project.manifest("version = '1.2.3'\n[native]\nsources = ['lib.c']\ninclude = ['include']");
  project.write("lib.c", "int answer(void) { return 42; }\n");
  project.write("include/app/app.h", "int answer(void);\n");
}

TEST(Prefix, LibraryComesWithItsHeadersAndPackageFilesButNoTests) {
  Project project;
  write_plain_library(project);
  project.extend_manifest("[bin.tool]\nsources = ['main.c']\n[test.unit]\nsources = ['main.c']");
  must(install(project, "../prefix"));
  EXPECT_EQ(files_in(project.path("../prefix")),
            (Words{"bin/tool", "include/app/app.h", "lib/cmake/app/appConfig.cmake",
                   "lib/cmake/app/appConfigVersion.cmake", "lib/libapp.a", "lib/libapp.so",
                   "lib/pkgconfig/app.pc"}));
}

TEST(Prefix, PackageWithoutPublicHeadersInstallsItsProgramsAlone) {
  Project project;
  project.manifest("[native]\nsources = ['lib.c']\n[bin.app]\nsources = ['main.c']");
  project.write("lib.c", "int answer(void) { return 42; }\n");
  must(install(project, "../prefix"));
  EXPECT_EQ(files_in(project.path("../prefix")), Words{"bin/app"});
}

TEST(Prefix, ProfileIsReleaseUnlessOneIsNamed) {
  Project project;
  project.write("value.h", "#ifdef NDEBUG\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n");
  must(install(project, "../prefix"));
  EXPECT_EQ(project.execute({project.path("../prefix/bin/app")}).out, "2\n");
  must(install(project, "../prefix", {"--profile", "debug"}));
  EXPECT_EQ(project.execute({project.path("../prefix/bin/app")}).out, "1\n");
}

TEST(Prefix, SecondInstallRestoresWhatWasRemovedAndKeepsTheFilesOfOthers) {
  Project project;
  project.write("../prefix/bin/other", "not Tenon's");
  must(install(project, "../prefix"));
  project.remove("../prefix/bin/app");
  must(install(project, "../prefix"));
  EXPECT_EQ(files_in(project.path("../prefix")), (Words{"bin/app", "bin/other"}));
}

TEST(Prefix, DestdirStagesThePrefixAndIsInNoFile) {
  Project project;
  write_plain_library(project);
  project.set_env("DESTDIR", project.path("../staging"));
  must(install(project, "../prefix"));
  EXPECT_FALSE(project.has("../prefix"));
  const Path staged = project.path("../staging") / project.path("../prefix").relative_path();
  EXPECT_TRUE(project.has(staged / "lib/pkgconfig/app.pc"));
  for (const Path& file : files_below(staged)) {
    EXPECT_TRUE(lacks(read_file(file), project.root().parent_path().string())) << file;
  }
}

TEST(Prefix, OneThatIsAFileIsNamed) {
  Project project;
  project.write("../prefix", "a file");
  const Result result = install(project, "../prefix");
  EXPECT_TRUE(result.status == 1 || result.status == 2) << result.status;
  EXPECT_TRUE(contains(result.err, project.path("../prefix").string()));
  EXPECT_EQ(project.read("../prefix"), "a file");
}

TEST(Prefix, CMakeTakesOnlyAVersionThatFitsAndTheArchiveIfThereIsNothingElse) {
  Project project;
  write_plain_library(project);
  const Path prefix = install_and_move(project, {"--static"});
  project.write("../user/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user NONE)
find_package(app ${WANTED} REQUIRED)
if(NOT TARGET app::app OR NOT TARGET app::static OR TARGET app::shared)
  message(FATAL_ERROR "wrong targets")
endif()
)");
  const auto finds = [&](const std::string& version) {
    return project
               .execute({need_program("cmake"), "-S", "../user", "-B", "../built-" + version,
                         "-DCMAKE_PREFIX_PATH=" + prefix.string(), "-DWANTED=" + version})
               .status == 0;
  };
  EXPECT_TRUE(finds("1.0"));
  EXPECT_FALSE(finds("1.3"));
  EXPECT_FALSE(finds("2.0"));
  EXPECT_TRUE(finds("0.5...1.2.3"));
  EXPECT_FALSE(finds("1.0...<1.2.3"));
  EXPECT_FALSE(finds("1.0...1.2"));
}

// A program in ../user that prints the library's answer.
void write_cmake_consumer(Project& project) {
  project.write("../user/main.c", program_printing("answer()", "#include <app/app.h>"));
  project.write("../user/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(user C)
find_package(app REQUIRED)
add_executable(user main.c)
target_link_libraries(user app::app)
)");
}

TEST(Prefix, CMakeLinksWhatTheArchiveNeedsInItsOrder) {
  const Path cmake = need_program("cmake");
  Project project;
  write_plain_library(project);
  project.write("lib.c", "int dep(void);\nint bonus;\nint answer(void) { return dep() + bonus; }\n");
  make_archive(project, "../the sdk/libdep.a", {"int dep(void) { return 40; }"});
  make_archive(project, "../the sdk/libhook.a",
               {"extern int bonus; __attribute__((constructor)) static void hook(void) { bonus = 2; }"});
  project.write("../the sdk/dep.pc",
                "Name: dep\nDescription: dep\nVersion: 1\nLibs: ${pcfiledir}/libdep.a -L${pcfiledir} "
                "-Wl,--whole-archive -lhook -Wl,--no-whole-archive\n");
  project.set_env("PKG_CONFIG_PATH", project.path("../the sdk"));
  project.extend_manifest(
      "pkgConfig = ['dep']\nlinkFlags = ['-Xlinker', '-rpath', '-Xlinker', '$ORIGIN/more']");
  const Path prefix = install_and_move(project, {"--static"});
  write_cmake_consumer(project);
  for (const std::string generator : {"Unix Makefiles", "Ninja"}) {
    const Path built = project.path("../built") / generator;
    must(project.execute(
        {cmake, "-G", generator, "-S", "../user", "-B", built, "-DCMAKE_PREFIX_PATH=" + prefix.string()}));
    must(project.execute({cmake, "--build", built}));
    EXPECT_EQ(project.execute({built / "user"}).out, "42\n") << generator;
    EXPECT_TRUE(
        contains(printed(project.execute({"readelf", "--dynamic", built / "user"})), "[$ORIGIN/more:"));
  }
}

TEST(Prefix, FilesThatTheLinkFlagsNameComeAlong) {
  Project project;
  write_plain_library(project);
  project.write("lib.c", "int dep(void);\nint answer(void) { return dep(); }\n");
  project.write("pre/dep.c", "int real(void) { return 42; }\n");
  project.write("pre/alias.ld", "dep = real;\n");
  must(project.execute({"cc", "-c", "pre/dep.c", "-o", "pre/dep.o"}));
  project.extend_manifest("linkFlags = ['pre/dep.o', '-Wl,./pre/alias.ld']");
  const Path prefix = install_and_move(project, {"--static"});
  project.remove("pre");
  write_cmake_consumer(project);
  project.set_env("CMAKE_PREFIX_PATH", prefix);
  project.set_env("PKG_CONFIG_PATH", prefix / "lib/pkgconfig");
  EXPECT_EQ(
      project.execute({"sh", "-c", "cd ../user && cc main.c $(pkg-config --cflags --libs app) && ./a.out"})
          .out,
      "42\n");
  EXPECT_EQ(project.execute({"sh", "-c", "cd ../user && (cmake -B b && make -C b) >&2 && b/user"}).out,
            "42\n");
}

TEST(Prefix, WindowsArchiveDllAndImportLibraryAreThreeFilesAndEachLinks) {
  Project project;
  prepare_to_run(project, windows);
  write_plain_library(project);
  must(project.build({"--target", windows, "--release", "--lib"}));
  must(project.build({"--target", windows, "--release", "--lib", "--shared"}));
  must(install(project, "../user/sdk", {"--target", windows}));
  project.write("../user/main.c", program_printing("answer()", "#include <app/app.h>"));
  const std::string user =
      "[bin.user]\nsources = ['main.c']\ninclude = ['sdk/include']\n[bin.user.windows]\n";
  const Path program = project.path("../user/out/debug") / windows / "user.exe";

  project.neighbour("user", user + "archives = ['sdk/lib/libapp.a']");
  EXPECT_EQ(printed(project.run({"-C", "../user", "--target", windows})), "42\n");
  EXPECT_TRUE(lacks(objdump(project, {"-p"}, program), "app.dll"));

  project.neighbour("user", user + "dylibs = [{ dll = 'sdk/bin/app.dll', lib = 'sdk/lib/libapp.dll.a' }]");
  EXPECT_EQ(printed(project.run({"-C", "../user", "--target", windows})), "42\n");
  EXPECT_TRUE(contains(objdump(project, {"-p"}, program), "app.dll"));
}

}  // namespace
}  // namespace tenon::test
