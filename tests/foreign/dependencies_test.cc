// CMake and Meson projects as dependencies, of a Tenon package and of each other.

#include "fetch/sources.h"
#include "foreign/foreign.h"

namespace tenon::test {
namespace {

class ForeignDependency : public testing::TestWithParam<std::string> {
 protected:
  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, ForeignDependency, testing::Values("cmake", "meson"), parameter_name);

TEST_P(ForeignDependency, GivesItsHeadersDefinesAndLibraryAndFollowsAnEdit) {
  write_library(project_, GetParam(), "../low", "42");
  must(project_.tenon({"add", "low", "--path", "../low"}));
  project_.write("main.c", program_printing("low() * HAVE_low", "#include <low.h>"));
  EXPECT_EQ(project_.run().out, "42\n");
  project_.write("../low/low.c", "int low(void) { return 7; }\n");
  const Report report = project_.build_report();
  EXPECT_EQ(report.ran("compile"), Words{"../low/low.c"});
  EXPECT_EQ(report.ran("configure"), Words{});
  EXPECT_EQ(project_.execute({project_.output()}).out, "7\n");
}

TEST_P(ForeignDependency, FindsATenonPackageThatItUsesAndNoOther) {
  project_.neighbour("low", "[native]\nsources = ['low.c']\ninclude = ['.']");
  project_.write("../low/low.h", "int low(void);\n");
  project_.write("../low/low.c", "int low(void) { return 40; }\n");
  write_library(project_, GetParam(), "../high", "low() + 2", "low");
  use(project_, "high", "low = { path = '../low' }\nhigh = { path = '../high' }");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "uses = [\"low\"]"));
  use(project_, "high", "low = { path = '../low' }\nhigh = { path = '../high', uses = ['low'] }");
  EXPECT_EQ(project_.run().out, "42\n");
}

TEST_P(ForeignDependency, OneBuildOfAProjectServesAllItsUsers) {
  write_library(project_, GetParam(), "../low", "20");
  write_library(project_, GetParam(), "../left", "low() + 1", "low");
  write_library(project_, "meson", "../right", "low() + 2", "low");
  use(project_, "left",
      "low = { path = '../low' }\nleft = { path = '../left', uses = ['low'] }\nright = { path = '../right', "
      "uses = ['low'] }");
  project_.write("main.c", program_printing("left() + right() + low()",
                                            "#include <left.h>\n#include <low.h>\n#include <right.h>"));
  EXPECT_EQ(project_.build_report().ran("compile"),
            (Words{"../left/left.c", "../low/low.c", "../right/right.c", "main.c"}));
  EXPECT_EQ(project_.execute({project_.output()}).out, "63\n");
}

TEST_P(ForeignDependency, IsCrossBuilt) {
  write_library(project_, GetParam(), "../low", "42");
  use(project_, "low", "low = { path = '../low' }");
  for (const char* target : {arm_linux, windows}) {
    prepare_to_run(project_, target);
    EXPECT_EQ(printed(project_.run({"--target", target})), "42\n") << target;
  }
}

TEST(CMakeDependency, OnlyWhatIsLinkedIsBuiltAndAWarningDoesNotStopIt) {
  Project project;
  write_library(project, "cmake", "../low", "42");
  extend(project, "../low/low.c", "static int unused;");
  project.write("../low/broken.c", "#error never needed");
  project.write("../low/extra.c", "int extra(void) { return 1; }");
  extend(project, "../low/CMakeLists.txt", R"(target_compile_options(low PRIVATE -Wall -Werror)
add_executable(tool broken.c)
add_library(extra extra.c)
install(TARGETS tool extra EXPORT targets)
add_custom_target(page ALL touch low.1 DEPENDS tool)
install(FILES ${PROJECT_BINARY_DIR}/low.1 DESTINATION share/man/man1)
option(LOW_BUILD_TESTS "" ON)
option(SANITIZE "Use ASan" ON)
option(LOW_HTML_SANITIZER "Escape the input" ON)
option(LOW_SKIP_SANITIZE "Trust the input" OFF)
if(LOW_BUILD_TESTS OR SANITIZE OR NOT LOW_HTML_SANITIZER OR LOW_SKIP_SANITIZE)
  find_package(Nothing REQUIRED)
endif())");
  use(project, "low", "low = { path = '../low' }");
  EXPECT_EQ(project.build_report().ran("compile"), (Words{"../low/low.c", "main.c"}));
  const std::string calls_extra = program_printing("low() + extra()", "#include <low.h>\nint extra(void);");
  project.write("main.c", calls_extra);
  EXPECT_TRUE(contains(line_with(project.build().err, "help:"), "it also has low::extra"));
  use(project, "low", "low = { path = '../low', targets = ['low::low', 'low::extra'] }");
  project.write("main.c", calls_extra);

  EXPECT_EQ(project.run().out, "43\n");
  use(project, "low", "low = { path = '../low', targets = ['low::extar'] }");
  EXPECT_TRUE(contains(line_with(project.build().err, "help:"), "low::extra"));
}

TEST(CMakeDependency, MayLeaveItToItsUsersToFindWhatItLinks) {
  Project project;
  write_library(project, "cmake", "../low", "40");
  write_library(project, "cmake", "../high", "low() + 2", "low");
  extend(
      project, "../high/CMakeLists.txt",
      R"cmake(file(WRITE ${PROJECT_BINARY_DIR}/highConfig.cmake "include(\${CMAKE_CURRENT_LIST_DIR}/targets.cmake)"))cmake");
  use(project, "high", "low = { path = '../low' }\nhigh = { path = '../high', uses = ['low'] }");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(CMakeDependency, AnArchiveThatItWantsWholeIsLinkedWhole) {
  Project project;
  write_library(project, "cmake", "../low", "42");
  project.write("../low/start.c",
                "int puts(const char*);\n__attribute__((constructor)) void start(void) { puts(\"up\"); }\n");
  extend(project, "../low/CMakeLists.txt", R"(add_library(start start.c)
install(TARGETS start EXPORT targets)
target_link_libraries(low INTERFACE -Wl,--whole-archive start -Wl,--no-whole-archive))");
  use(project, "low", "low = { path = '../low' }");
  EXPECT_EQ(project.run().out, "up\n42\n");
}

TEST(CMakeDependency, ASharedLibraryLiesBesideTheProgramHoweverItIsLinked) {
  Project project;
  write_library(project, "cmake", "../low", "42");
  extend(project, "../low/CMakeLists.txt", "set_target_properties(low PROPERTIES SOVERSION 1)");
  for (const std::string flags : {"", "-Wl,-Map=low.map", "-Wl,-Map=low.map,--dependency-file=low.d"}) {
    use(project, "low",
        "low = { path = '../low', options = { BUILD_SHARED_LIBS = true, CMAKE_SHARED_LINKER_FLAGS = '" +
            flags + "' } }");
    EXPECT_EQ(project.run().out, "42\n") << flags;
    EXPECT_TRUE(project.has(project.output("liblow.so.1")));
  }
}

TEST(CMakeDependency, ItsSharedLibraryGoesWithTheProgramsOfAProject) {
  Project project;
  write_library(project, "cmake", "../low", "42");
  project.write("main.c", program_printing("low()", "#include <low.h>"));
  write_build_file(project, "cmake", ".", R"(find_package(low REQUIRED)
add_executable(tests main.c)
target_link_libraries(tests low::low)
install(TARGETS tests))");
  project.manifest(
      "[cmake]\n[dependencies]\nlow = { path = '../low', options = { BUILD_SHARED_LIBS = true } }");
  EXPECT_EQ(project.run().out, "42\n");
  must(project.start("install", {"--prefix", project.path("../prefix")}).wait());
  EXPECT_EQ(project.execute({project.path("../prefix/bin/tests")}).out, "42\n");
}

TEST(CMakeDependency, FindsAGeneratorThatItUses) {
  Project project;
  project.neighbour("tools", "[bin.define]\nsources = ['define.c']");
  project.write("../tools/define.c",
                "int puts(const char*);\nint main(void) { puts(\"#define NUMBER 5\"); }\n");
  write_library(project, "cmake", "../low", "NUMBER");
  extend(project, "../low/CMakeLists.txt", R"(find_program(DEFINE define REQUIRED)
execute_process(COMMAND ${DEFINE} OUTPUT_FILE ${PROJECT_BINARY_DIR}/number.h)
target_compile_options(low PRIVATE -include ${PROJECT_BINARY_DIR}/number.h))");
  use(project, "low",
      "low = { path = '../low', uses = ['tools'] }\n[build-dependencies]\ntools = { path = '../tools' }");
  EXPECT_EQ(project.run().out, "5\n");
}

TEST(CMakeDependency, NeedsNoInstallRules) {
  Project project;
  write_library(project, "cmake", "../low", "NUMBER");
  write_build_file(project, "cmake", "../low",
                   "add_library(low low.c)\ntarget_include_directories(low PUBLIC "
                   "include)\ntarget_compile_definitions(low PUBLIC NUMBER=${NUMBER})");
  use(project, "low", "low = { path = '../low', options = { NUMBER = 21 } }");
  project.write("main.c", program_printing("low() + NUMBER", "#include <low.h>"));
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(CMakeDependency, MayHaveHeadersInItsBuildFolder) {
  for (const std::string rules : {"", R"(install(TARGETS low)
install(DIRECTORY include/ ${CMAKE_BINARY_DIR}/ DESTINATION include FILES_MATCHING PATTERN *.h))"}) {
    Project project;
    write_library(project, "cmake", "../low", "40");
    project.write("../low/more.txt", "#define MORE 2\n");
    write_build_file(project, "cmake", "../low", R"(add_library(low low.c more.h)
target_include_directories(low PUBLIC include ${CMAKE_BINARY_DIR})
add_custom_command(OUTPUT more.h COMMAND cp ${CMAKE_SOURCE_DIR}/more.txt more.h)
add_custom_target(format COMMAND false)
)" + rules);
    use(project, "low", "low = { path = '../low' }");
    project.write("main.c", program_printing("low() + MORE", "#include <low.h>\n#include <more.h>"));
    EXPECT_EQ(printed(project.run()), "42\n");
  }
}

TEST(CMakeDependency, MayMakeAHeaderOutsideItsDefaultTarget) {
  Project project;
  project.write("../low/more.txt", "#define MORE 42\n");
  write_build_file(project, "cmake", "../low", R"(add_library(low INTERFACE)
target_include_directories(low INTERFACE ${CMAKE_BINARY_DIR}/gen)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/gen)
add_custom_command(OUTPUT gen/more.h COMMAND cp ${CMAKE_SOURCE_DIR}/more.txt gen/more.h)
add_custom_target(headers DEPENDS gen/more.h)
add_dependencies(low headers))");
  use(project, "low", "low = { path = '../low' }");
  project.write("main.c", program_printing("MORE", "#include <more.h>"));
  EXPECT_EQ(printed(project.run()), "42\n");
}

TEST(CMakeDependency, ItsOtherLibrariesDoNotHideTheSystemsLibraryForASymbol) {
  Project project;
  project.write("../low/low.c",
                "unsigned ns_get16(const char*);\nint low(void) { return ns_get16(\"ab\"); }\n");
  project.write("../low/extra.c", "int extra(void) { return 1; }\n");
  write_build_file(project, "cmake", "../low",
                   "add_library(low low.c)\nadd_library(extra extra.c)\ninstall(TARGETS low extra)");
  use(project, "low", "low = { path = '../low' }");
  project.write("main.c", program_printing("low()", "int low(void);"));
  const Result result = project.build();
  EXPECT_TRUE(contains(result.err, "not among its `targets`"));
  EXPECT_TRUE(contains(line_with(result.err, "help:"), "\"resolv\""));
}

TEST(CMakeDependency, ADownloadIsAnsweredWithTheLineThatSuppliesIt) {
  Project project;
  const Listener server;
  const std::string url = "http://127.0.0.1:" + server.port() + "/low.git";
  write_library(project, "cmake", "../low", "42");
  project.remove("tenon.toml");
  project.write("main.c", program_printing("low()", "#include <low.h>"));
  write_build_file(project, "cmake", ".",
                   "include(FetchContent)\nFetchContent_Declare(low GIT_REPOSITORY " + url + R"( GIT_TAG v2)
FetchContent_MakeAvailable(low)
add_executable(app main.c)
target_link_libraries(app low::low))");
  EXPECT_TRUE(contains(project.build().err, "low = { git = \"" + url + "\", tag = \"v2\" }"));
  EXPECT_FALSE(server.was_reached());
  project.manifest("[cmake]\n[dependencies]\nlow = { path = '../low' }");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(MesonDependency, ADeclaredDependencySatisfiesAWrap) {
  Project project;
  write_library(project, "meson", "../low", "42");
  project.remove("tenon.toml");
  project.write("main.c", program_printing("low()", "int low(void);"));
  project.write("subprojects/low.wrap", "[wrap-git]\nurl = http://127.0.0.1:1/low.git\nrevision = v2\n");
  write_build_file(project, "meson", ".",
                   "executable('app', 'main.c', link_with: subproject('low').get_variable('own'))");
  EXPECT_TRUE(contains(project.build().err, R"(low = { git = "http://127.0.0.1:1/low.git", tag = "v2" })"));
  project.manifest("[meson]\n[dependencies]\nlow = { path = '../low' }");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(CMakeDependency, ComesFromGitAndNeedsNoTrust) {
  Project project;
  Repo repo{project.path("../all")};
  write_library(project, "cmake", "../all/libs/low", "42");
  project.write("../all/libs/low/build.star", "fail('not for Tenon')");
  repo.git({"add", "."});
  repo.commit();
  use(project, "low", "low = { git = '" + repo.file_url() + "', subdir = 'libs/low' }");
  EXPECT_EQ(project.run().out, "42\n");
}

TEST(CMakeDependency, ItsProgramGeneratesSourcesForAnyTarget) {
  Project project;
  project.write("../tools/define.c",
                "#include <stdio.h>\nint main(int count, char** words) {\n"
                "  return fprintf(fopen(words[2] + 2, \"w\"), \"#define NUMBER %c\\n\", getc(fopen(words[1], "
                "\"r\"))) < 0;\n}\n");
  write_build_file(project, "cmake", "../tools", "add_executable(define define.c)");
  project.write("number.txt", "7");
  project.write("main.c", program_printing("NUMBER", "#include <number.h>"));
  const auto generate_with = [&](const std::string& program) {
    project.manifest(
        "[build-dependencies]\ntools = { path = '../tools' }\n[bin.app]\nsources = ['main.c']\ninclude = "
        "['@gen']\n"
        "[generate.'number.h']\ncommand = ['" +
        program + "', 'number.txt', '-o@gen/number.h']");
  };
  generate_with("@bin/tools:define");
  prepare_to_run(project, arm_linux);
  EXPECT_EQ(project.run({"--target", arm_linux}).out, "7\n");
  project.write("number.txt", "8");
  EXPECT_EQ(project.run().out, "8\n");
  generate_with("@bin/tools:defin");
  EXPECT_TRUE(refused(project.build(), "BLD0015"));
  generate_with("sh");
  EXPECT_TRUE(refused(project.build(), "PKG0002"));
}

TEST(CMakeDependency, ItsKeysAreRefusedWhereTheyCannotApply) {
  Project project;
  project.neighbour("plain", "");
  write_library(project, "cmake", "../low", "42");
  use(project, "low", "plain = { path = '../plain', options = { A = 1 } }");
  EXPECT_TRUE(refused(project.build(), "PKG0023"));
  use(project, "low", "low = { path = '../low', uses = ['zlib'] }");
  EXPECT_TRUE(refused(project.build(), "PKG0023"));
  use(project, "low", "low = { path = '../low', from = 'meson' }");
  EXPECT_TRUE(contains(project.build().err, "holds no meson.build"));
}

}  // namespace
}  // namespace tenon::test
