// The everyday commands, in a folder that has only CMake's or Meson's files.

#include "foreign/foreign.h"
#include "remote/builds.h"

namespace tenon::test {
namespace {

class ForeignProject : public testing::TestWithParam<std::string> {
 protected:
  ForeignProject() { write_app(project_, GetParam()); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, ForeignProject, testing::Values("cmake", "meson"), parameter_name);

TEST_P(ForeignProject, AnEditCostsItsUnitAndWhatLinksIt) {
  for (const char* sandbox : {"namespaces", "landlock"}) {
    SCOPED_TRACE(sandbox);
    project_.use_sandbox(sandbox);
    project_.write("lib/answer.c", "int answer(void) { return 40 + EXTRA; }\n");
    EXPECT_EQ(project_.run().out, "42\n");
    EXPECT_TRUE(project_.has(project_.output("lib/libanswer.a")));
    EXPECT_EQ(project_.build_report().ran(), Words{});
    project_.write("lib/answer.c",
                   "int answer(void) { return 100 + EXTRA; }\nint " + std::string{sandbox} + ";");
    EXPECT_EQ(project_.build_report().ran(), (Words{"app", "lib/answer.c", "lib/libanswer.a"}));
    EXPECT_EQ(project_.execute({project_.output()}).out, "102\n");
  }
}

TEST_P(ForeignProject, AnOptionCompilesOnlyWhatItChanges) {
  must(project_.build());
  EXPECT_EQ(project_.build_report({"-D", "EXTRA=5"}).ran("compile"), Words{"lib/answer.c"});
  EXPECT_EQ(project_.execute({project_.output()}).out, "45\n");
  EXPECT_EQ(project_.build_report().ran(), Words{});
  EXPECT_EQ(project_.execute({project_.output()}).out, "42\n");
}

TEST_P(ForeignProject, AMistypedOptionIsReported) {
  const Result result = project_.build({"-DEXTAR=5"});
  EXPECT_TRUE(contains(result.err, GetParam() == "cmake" ? "did you mean `EXTRA`?" : "Unknown option"));
}

TEST_P(ForeignProject, ACheckoutElsewhereRunsNothing) {
  must(project_.test());
  Project other{"value", "far away/app"};
  write_app(other, GetParam());
  other.use_cache(project_.cache());
  const Report report = other.test_report();
  EXPECT_EQ(report.ran(), Words{});
  EXPECT_EQ(report.tests(), Words{"prints passed"});
  EXPECT_TRUE(same_bytes(read_file(other.output()), read_file(project_.output())));
}

TEST_P(ForeignProject, AnotherMachineTakesEveryStepFromARemoteCache) {
  const RemoteServer server{"http"};
  must(project_.build(uploading(server)));
  Project other;
  write_app(other, GetParam());
  const Report report = other.build_report(reading(server));
  for (const char* kind : {"configure", "compile", "link"}) EXPECT_EQ(report.ran(kind), Words{}) << kind;
  EXPECT_EQ(other.execute({other.output()}).out, "42\n");
}

TEST_P(ForeignProject, IsInstalledByItsOwnRulesAndVerified) {
  must(project_.start("install", {"--prefix", project_.path("../prefix")}).wait());
  EXPECT_EQ(project_.execute({project_.path("../prefix/bin/app")}).out, "42\n");
  EXPECT_EQ(project_.start("verify").wait().status, 0);
}

TEST_P(ForeignProject, IsTestedUnderARunnerInACrossBuild) {
  for (const char* target : {arm_linux, windows}) {
    SCOPED_TRACE(target);
    prepare_to_run(project_, target);
    extend(project_, "main.c", "int " + unique_word().insert(0, "_") + ";");
    const Result result = project_.test({"--target", target, "--no-capture"});
    EXPECT_EQ(result.status, 0);
    EXPECT_TRUE(contains(result.text(), "42"));
  }
}

TEST_P(ForeignProject, HasItsResourcesCompiledForWindows) {
  project_.use_toolchain("zig");
  project_.write(
      "notes.rc",
      "#include <windows.h>\n#include \"lib/answer.h\"\n1 RCDATA { \"a resource\", VS_VERSION_INFO }\n");
  write_app(project_, GetParam(),
            GetParam() == "cmake"
                ? "add_executable(other main.c notes.rc)\ntarget_link_libraries(other answer)"
                : "executable('other', 'main.c', import('windows').compile_resources('notes.rc'), "
                  "include_directories: 'lib', link_with: answer)");
  must(project_.build({"--target", windows}));
  EXPECT_TRUE(contains(read_file(output_for(project_, windows, "other.exe")), "a resource"));
}

TEST_P(ForeignProject, TakesTheSanitizersAndTheCountersOfAProfile) {
  for (const char* toolchain : {"host", "zig"}) {
    SCOPED_TRACE(toolchain);
    project_.use_toolchain(toolchain);
    project_.write(
        "lib/answer.c",
        "#include <stdlib.h>\nint answer(void) {\n  int* volatile place = malloc(4);\n  free(place);\n"
        "  return *place;\n}\n");
    EXPECT_TRUE(contains(project_.test({"--profile", "asan"}).text(), "lib/answer.c:5"));
    must(project_.test({"--profile", "coverage"}));
    const std::string lcov = read_file(project_.output("lcov.info", "coverage"));
    EXPECT_TRUE(contains(lcov, "SF:lib/answer.c\n"));
    EXPECT_TRUE(contains(lcov, "\nDA:5,1"));
  }
}

TEST_P(ForeignProject, ACompilersErrorHasTheUsersPath) {
  project_.write("lib/answer.c", "int answer(void) {\n  return oops;\n}\n");
  const Result result = project_.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(line_with(result.err, "oops").starts_with("lib/answer.c:")) << result.err;
  EXPECT_TRUE(lacks(result.err, "out/pkg"));
}

TEST(ForeignFolder, ACommandInASubfolderBuildsTheWholeProject) {
  Project project;
  write_app(project, "cmake");
  EXPECT_EQ(project.run({"-C", "lib"}).out, "42\n");
  EXPECT_FALSE(project.has("lib/out"));
}

TEST(ForeignFolder, AProgramFindsItsDataByThePathThatWasCompiledIn) {
  Project project;
  project.remove("tenon.toml");
  project.write("data.txt", "7");
  project.write("Testing/main.c", program_printing("getc(fopen(DATA, \"r\")) - '0'", "#include <stdio.h>"));
  project.write("Testing/CMakeLists.txt",
                "add_executable(app main.c)\nadd_compile_definitions(DATA=\"${CMAKE_SOURCE_DIR}/data.txt\")");
  write_build_file(project, "cmake", ".", "add_subdirectory(Testing)");
  // Only root needs no user namespace, which the kernel refuses a process that has TSan's thread.
  if (variable("TENON_SANITIZE") == "thread") {
    need_root();
  } else {
    project.use_ordinary_user();
  }
  project.use_sandbox("namespaces");
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(ForeignFolder, InstallKeepsModesAndAbsoluteLinks) {
  Project project;
  write_app(project, "cmake",
            R"cmake(install(FILES value.h DESTINATION etc PERMISSIONS OWNER_READ OWNER_WRITE)
install(CODE "file(CREATE_LINK ${CMAKE_INSTALL_PREFIX}/bin/app \$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/alias SYMBOLIC)"))cmake");
  must(project.start("install", {"--prefix", project.path("../prefix")}).wait());
  EXPECT_EQ(project.execute({"stat", "-c%a", "../prefix/etc/value.h"}).out, "600\n");
  EXPECT_EQ(project.execute({project.path("../prefix/alias")}).out, "42\n");
}

TEST(ForeignFolder, ItsWerrorHoldsButForWarningsThatOnlyANewClangHas) {
  Project project;
  project.use_toolchain("zig");
  write_app(project, "cmake", "target_compile_options(app PRIVATE -Wall -Werror)");
  extend(project, "main.c", "int old(n) int n; { return n + __builtin_cpu_supports(\"sse2\"); }");
  EXPECT_EQ(project.build().status, 0);
  extend(project, "main.c", "static int unused;");
  EXPECT_TRUE(contains(line_with(project.build().err, "help:"), "-D CMAKE_COMPILE_WARNING_AS_ERROR=OFF"));
  EXPECT_EQ(project.build({"-DCMAKE_COMPILE_WARNING_AS_ERROR=OFF"}).status, 0);
}

TEST(ForeignFolder, FromPicksMesonWhereThereAreBoth) {
  Project project;
  write_app(project, "cmake");
  write_app(project, "meson");
  project.write("meson_options.txt", "option('EXTRA', type: 'string', value: '3')\n");
  EXPECT_EQ(project.run().out, "42\n");
  EXPECT_EQ(project.run({"--from", "meson"}).out, "43\n");
}

TEST(ForeignFolder, AManifestNamesTheSourceAndTheOptions) {
  Project project;
  project.write("lib/one.c", program_printing("VALUE"));
  write_build_file(project, "cmake", "build/cmake",
                   "add_executable(app ../../lib/one.c)\nadd_compile_definitions(VALUE=${VALUE})");
  project.manifest("[cmake]\nsource = 'build/cmake'\noptions = { VALUE = 7 }");
  EXPECT_EQ(project.run().out, "7\n");
  EXPECT_EQ(project.run({"-DVALUE=8"}).out, "8\n");
}

TEST(ForeignFolder, AnOptionIsRefusedInATenonPackage) {
  Project project;
  EXPECT_TRUE(refused(project.build({"-DA=1"}), "CLI0001", 2));
}

TEST(ForeignFolder, WhatATargetMadeGoesWithTheTarget) {
  Project project;
  write_app(project, "cmake", "add_executable(other main.c)\ntarget_link_libraries(other answer)");
  must(project.build());
  must(project.build({"app"}));
  EXPECT_TRUE(project.has(project.output("other")));
  write_app(project, "cmake");
  must(project.build());
  EXPECT_FALSE(project.has(project.output("other")));
}

TEST(ForeignFolder, WatchFollowsSourcesAndBuildFiles) {
  Project project;
  write_app(project, "cmake");
  Process watch = project.start("watch");
  watch.wait_for_text("Ctrl-C stops");
  const auto prints = [&](const char* text) {
    return eventually([&] { return project.execute({project.output()}).out == text; });
  };
  project.write("lib/answer.c", "int answer(void) { return EXTRA; }\n");
  EXPECT_TRUE(prints("2\n"));
  project.write("lib/CMakeLists.txt",
                "set(EXTRA 9 CACHE STRING \"\")\n" + project.read("lib/CMakeLists.txt"));
  EXPECT_TRUE(prints("9\n"));
}

TEST(ForeignFolder, CompilesAndLinksRunOnAnExecutor) {
  const RemoteServer server{"bazel"};
  Project project;
  write_app(project, "cmake");
  use_zig_afresh(project);
  const Report report = project.build_report(executing(server));
  EXPECT_GE(steps(report, "remote-ran", "compile"), 1);
  EXPECT_EQ(steps(report, "remote-ran", "link"), 1);
  EXPECT_EQ(project.execute({project.output()}).out, "42\n");
}

}  // namespace
}  // namespace tenon::test
