// The configure step: what makes it run again, what it finds, and how it fails.

#include "fetch/sources.h"
#include "foreign/foreign.h"

namespace tenon::test {
namespace {

TEST(Configure, RunsAgainOnlyForWhatItRead) {
  Project project;
  project.remove("tenon.toml");
  project.write("main.c", program_printing("NUMBER + COUNT"));
  project.write("number.txt", "10");
  project.write("parts/one.txt", "");
  project.write("docs/old.md", "");
  write_build_file(project, "cmake", ".", R"(file(READ number.txt number)
file(GLOB parts parts/*.txt)
list(LENGTH parts count)
add_executable(app main.c)
add_compile_definitions(NUMBER=${number} COUNT=${count}))");
  EXPECT_EQ(project.run().out, "11\n");
  project.write("docs/new.md", "");
  extend(project, "main.c", "int more;");
  EXPECT_EQ(project.build_report().ran("configure"), Words{});
  project.write("number.txt", "20");
  EXPECT_EQ(project.run().out, "21\n");
  project.write("parts/two.txt", "");
  EXPECT_EQ(project.run().out, "22\n");
}

TEST(Configure, FollowsTheSizeOfAFileThatItAsksAbout) {
  Project project;
  project.remove("tenon.toml");
  project.write("main.c", program_printing("SIZE"));
  project.write("data", "abc");
  write_build_file(project, "cmake", ".",
                   "file(SIZE ${CMAKE_SOURCE_DIR}/data size)\nadd_executable(app "
                   "main.c)\nadd_compile_definitions(SIZE=${size})");
  EXPECT_EQ(project.run().out, "3\n");
  project.write("data", "abcde");
  EXPECT_EQ(project.run().out, "5\n");
}

TEST(Configure, FollowsWhatGitSaysInALinkedWorktree) {
  Project project;
  Repo repo{project.path("../main")};
  project.write("../main/main.c", "int puts(const char*);\nint main(void) { puts(VERSION); }\n");
  write_build_file(project, "cmake", "../main", R"(execute_process(COMMAND git describe --tags --dirty
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
add_executable(app main.c)
add_compile_definitions(VERSION="${version}"))");
  repo.git({"add", "."});
  repo.commit();
  repo.git({"tag", "v1"});
  repo.git({"worktree", "add", project.path("../linked")});
  const std::string source = project.read("../linked/main.c");
  extend(project, "../linked/main.c", "int more;");
  EXPECT_EQ(project.run({"-C", "../linked"}).out, "v1-dirty\n");
  project.write("../linked/main.c", source);
  EXPECT_EQ(project.run({"-C", "../linked"}).out, "v1\n");
}

TEST(Configure, CopiesOneFileOverAnotherAndMovesOneIntoTheSources) {
  Project project;
  project.remove("tenon.toml");
  project.write("board/value.h", "#define VALUE 2\n");
  project.write("main.c", program_printing("VALUE", "#include \"moved.h\""));
  write_build_file(project, "cmake", ".", R"(file(COPY value.h DESTINATION .)
file(COPY board/value.h DESTINATION .)
file(RENAME ${CMAKE_BINARY_DIR}/value.h ${CMAKE_SOURCE_DIR}/moved.h)
add_executable(app main.c))");
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(Configure, AnUnrelatedProgramOnThePathIsNoChange) {
  for (const std::string system : {"cmake", "meson"}) {
    Project project;
    write_app(project, system);
    std::filesystem::create_directories(project.path("../tools/bin"));
    std::filesystem::create_symlink(need_program("ninja"), project.path("../tools/bin/ninja"));
    project.set_env("PATH", project.path("../tools/bin").string() + ":/usr/bin:/bin");
    must(project.build());
    project.write("../tools/bin/unrelated", "");
    EXPECT_EQ(project.build_report().ran(), Words{}) << system;
  }
}

TEST(Configure, WritesOnlyInACopyOfTheSources) {
  for (const char* sandbox : {"namespaces", "landlock"}) {
    Project project;
    project.use_sandbox(sandbox);
    project.remove("tenon.toml");
    project.write(
        "main.c",
        program_printing(
            "VALUE + MADE",
            "#include \"moved.h\"\n#include \"made.h\"\n#if __has_include(\"value.h\")\n#error\n#endif"));
    write_build_file(project, "cmake", ".",
                     R"(file(RENAME ${CMAKE_SOURCE_DIR}/value.h ${CMAKE_SOURCE_DIR}/moved.h)
file(WRITE ${CMAKE_SOURCE_DIR}/made.h "#define MADE 4")
add_executable(app main.c))");
    EXPECT_EQ(project.run().out, "5\n") << sandbox;
    EXPECT_TRUE(project.has("value.h"));
    EXPECT_FALSE(project.has("made.h") || project.has("moved.h"));
    project.write("value.h", "#define VALUE 2\n");
    EXPECT_EQ(project.run().out, "6\n") << sandbox;
  }
}

TEST(Configure, AFailureShowsTheErrorAndKeepsTheLog) {
  Project project;
  write_app(project, "cmake", "message(STATUS chatter)\ninclude(${CMAKE_SOURCE_DIR}/lib/broken.cmake)");
  project.write("lib/broken.cmake", "\nmessage(FATAL_ERROR \"no ${CMAKE_SOURCE_DIR}/lib/data\")");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "at lib/broken.cmake:2"));
  EXPECT_TRUE(contains(result.err, "no lib/data"));
  EXPECT_TRUE(lacks(result.err, "chatter"));
  EXPECT_TRUE(contains(result.err, ".build/app@failed/log"));
  EXPECT_TRUE(contains(read_file(project.output(".build/app@failed/log")), "chatter"));
}

TEST(Configure, AMesonSyntaxErrorShowsItsLine) {
  Project project;
  write_app(project, "meson", "name = `quoted`");
  EXPECT_TRUE(contains(project.build().err, "name = `quoted`\n"));
}

TEST(Configure, FindsAPackageOfThisMachineOnlyWhenAsked) {
  for (const std::string system : {"cmake", "meson"}) {
    SCOPED_TRACE(system);
    Project project;
    project.use_toolchain("zig");
    project.remove("tenon.toml");
    project.write("main.c", program_printing("(int)compressBound(0)", "#include <zlib.h>"));
    write_build_file(
        project, system, ".",
        system == "cmake"
            ? "find_package(ZLIB REQUIRED)\nadd_executable(app main.c)\ntarget_link_libraries(app ZLIB::ZLIB)"
            : "executable('app', 'main.c', dependencies: dependency('zlib'))");
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "BLD0001"));
    EXPECT_TRUE(contains(result.err, "`uses`"));
    EXPECT_TRUE(contains(result.err, "--system "));
    EXPECT_EQ(project.run({"--system", "zlib"}).out, "13\n");
  }
}

TEST(Configure, AMissingToolIsNamed) {
  Project project;
  write_app(project, "meson");
  std::filesystem::create_directories(project.path("../bin"));
  for (const char* tool : {"cc", "c++", "ar", "ninja"})
    std::filesystem::create_symlink(need_program(tool), project.path("../bin") / tool);
  project.set_env("PATH", project.path("../bin"));
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "'meson' is not on PATH"));
}

}  // namespace
}  // namespace tenon::test
