// The edges of a build.ninja that are more than a compile or a link.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

class Edges : public testing::Test {
 protected:
  // The program prints NUMBER, from made.h.
  void write(const std::string& body) {
    std::filesystem::remove(project_.path("tenon.toml"));
    project_.write("main.c", program_printing("NUMBER", "#include <made.h>"));
    write_build_file(project_, "cmake", ".",
                     "add_executable(app main.c)\ninclude_directories(${CMAKE_BINARY_DIR})\n" + body);
  }

  Project project_;
};

TEST_F(Edges, AGeneratorRunsAgainForAFileThatItDoesNotDeclare) {
  project_.write("number.txt", "1");
  project_.write("tool.c",
                 "#include <stdio.h>\nint main(void) { printf(\"#define NUMBER %c\\n\", getchar()); }\n");
  write(R"(add_executable(tool tool.c)
add_custom_command(OUTPUT made.h COMMAND tool <${CMAKE_SOURCE_DIR}/number.txt >made.h DEPENDS tool)
target_sources(app PRIVATE made.h))");
  EXPECT_EQ(project_.run({"app"}).out, "1\n");
  project_.write("number.txt", "2");
  EXPECT_EQ(project_.run({"app"}).out, "2\n");
  project_.write("number.txt", "2, as before");
  EXPECT_EQ(project_.build_report({"app"}).ran(), Words{"made.h"});
}

TEST_F(Edges, AFileThatIsWrittenWithoutBeingDeclaredIsKept) {
  write(
      R"(add_custom_command(OUTPUT stamp COMMAND sh -c "echo '#define NUMBER 3' >made.h && touch stamp" VERBATIM)
add_custom_target(first DEPENDS stamp)
add_dependencies(app first))");
  EXPECT_EQ(project_.run().out, "3\n");
  project_.clean();
  EXPECT_EQ(project_.build_report().ran(), Words{});
  EXPECT_EQ(project_.execute({project_.output()}).out, "3\n");
}

TEST_F(Edges, ATargetWithoutOutputsRunsInEveryBuild) {
  write(
      R"(add_custom_target(stamp COMMAND sh -c "echo '#define NUMBER' 1`date +%N | cut -c -8` >made.h" VERBATIM)
add_dependencies(app stamp))");
  const std::string first = printed(project_.run());
  EXPECT_NE(printed(project_.run()), first);
}

TEST_F(Edges, AReadOfWhatNoEarlierEdgeMadeIsNamed) {
  write(R"(add_custom_command(OUTPUT made.h COMMAND sh -c "echo '#define NUMBER 3' >made.h" VERBATIM)
add_custom_target(first ALL DEPENDS made.h))");
  const Result result = project_.build({"-j1"});
  EXPECT_TRUE(refused(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "it needs 'made.h', and does not come after the step that makes it"));
}

TEST_F(Edges, TwoUnorderedWritersOfAFileAreNamed) {
  write(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define NUMBER 1")
foreach(name one two)
  add_custom_command(OUTPUT ${name} COMMAND sh -c "echo ${name} | tee shared >${name}" VERBATIM)
endforeach()
add_custom_target(both ALL DEPENDS one two))");
  EXPECT_TRUE(contains(line_with(project_.build().err, "BLD0016"), "both write 'shared'"));
}

TEST_F(Edges, AReadOfAFileThatAnUnorderedEdgeRewritesIsNamed) {
  write(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define NUMBER 1")
add_custom_target(stamp ALL COMMAND sh -c "echo '#define NUMBER 2' >made.h" VERBATIM))");
  EXPECT_TRUE(contains(line_with(project_.build().err, "BLD0016"), "'main.c' of 'app' reads 'made.h'"));
  extend(project_, "CMakeLists.txt", "add_dependencies(app stamp)");
  EXPECT_TRUE(lacks(project_.build().err, "BLD0016"));
}

TEST_F(Edges, NoOutputIsWrittenThroughALinkToTheSources) {
  project_.write("data/text", "@PROJECT_NAME@");
  const std::string header = "file(WRITE ${CMAKE_BINARY_DIR}/made.h \"#define NUMBER 1\")\n";
  write(header + "file(CREATE_LINK ${CMAKE_SOURCE_DIR}/data ${CMAKE_BINARY_DIR}/data SYMBOLIC)");
  must(project_.build());
  write(header + "configure_file(data/text data/text)");
  must(project_.build({"app"}));
  EXPECT_EQ(project_.read("data/text"), "@PROJECT_NAME@");
  EXPECT_TRUE(contains(read_file(project_.output("data/text")), "app"));
}

TEST_F(Edges, APostBuildCommandChangesTheProgramOnce) {
  write(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define NUMBER 1")
add_custom_command(TARGET app POST_BUILD COMMAND sh -c "printf MARK >>app" VERBATIM))");
  for (const char* text : {"1\n", "2\n"}) {
    EXPECT_EQ(project_.run().out, text);
    EXPECT_TRUE(read_file(project_.output()).ends_with("MARK"));
    EXPECT_FALSE(read_file(project_.output()).ends_with("MARKMARK"));
    project_.write("main.c", program_printing("2"));
  }
}

TEST_F(Edges, ACommandSeesTheObjectsOfTheBinariesBeforeIt) {
  write(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define NUMBER 1")
add_custom_command(OUTPUT copy.bin COMMAND cp CMakeFiles/app.dir/main.c.o copy.bin DEPENDS app)
add_custom_target(copy ALL DEPENDS copy.bin))");
  must(project_.build());
  EXPECT_TRUE(contains(read_file(project_.output("copy.bin")), "main.c"));
}

TEST_F(Edges, AVersionedLibraryHasItsLinksAndIsFoundWhereverTheOutputsLie) {
  write_app(project_, "cmake", "set_target_properties(answer PROPERTIES VERSION 1.2 SOVERSION 1)");
  must(project_.build({"-DBUILD_SHARED_LIBS=ON", "-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON"}));
  EXPECT_EQ(std::filesystem::read_symlink(project_.output("lib/libanswer.so.1")), "libanswer.so.1.2");
  std::filesystem::rename(project_.output("").parent_path(), project_.path("../moved"));
  EXPECT_EQ(project_.execute({project_.path("../moved/app")}).out, "42\n");
}

TEST_F(Edges, APoolRunsOneStepAtATime) {
  write(R"(file(WRITE ${CMAKE_BINARY_DIR}/made.h "#define NUMBER 1")
set_property(GLOBAL PROPERTY JOB_POOLS alone=1)
foreach(name one two)
  add_custom_command(OUTPUT ${name} COMMAND sh -c "date +%s%N >${name}; sleep 0.2; date +%s%N >>${name}" JOB_POOL alone VERBATIM)
endforeach()
add_custom_target(both ALL DEPENDS one two))");
  must(project_.build({"-j4"}));
  const auto [first, second] =
      std::minmax({read_file(project_.output("one")), read_file(project_.output("two"))});
  EXPECT_LT(first.substr(first.find('\n') + 1), second);
}

TEST_F(Edges, APrecompiledHeaderFollowsItsText) {
  for (const char* toolchain : {"host", "zig"}) {
    project_.use_toolchain(toolchain);
    write(
        "file(WRITE ${CMAKE_BINARY_DIR}/made.h \"#define NUMBER VALUE\")\ntarget_precompile_headers(app "
        "PRIVATE value.h)");
    for (const std::string value : {"1", "2"}) {
      project_.write("value.h", "#define VALUE " + value + "\n");
      EXPECT_EQ(project_.run().out, value + "\n") << toolchain;
    }
  }
}

// CMake writes dyndep files only for Fortran and modules, so this project adds edges of its own to a file
// that CMake's build.ninja includes.
TEST_F(Edges, ADyndepFileOrdersAnEdgeAfterAnother) {
  project_.write("more.ninja", R"(rule shell
  command = $line
build order.dd: shell
  line = printf 'ninja_dyndep_version = 1\nbuild late: dyndep | early\n' >order.dd
build early: shell
  line = echo 42 >early
build late: shell || order.dd
  dyndep = order.dd
  line = cp early late
)");
  write_build_file(project_, "cmake", ".", "");
  std::filesystem::remove(project_.path("tenon.toml"));
  project_.write("../bin/cmake",
                 "#!/bin/sh -e\n/usr/bin/cmake \"$@\"\ncat \"$2/more.ninja\" >>build.ninja\n");
  std::filesystem::permissions(project_.path("../bin/cmake"), std::filesystem::perms::owner_all);
  project_.set_env("PATH", project_.path("../bin").string() + ":/usr/bin:/bin");
  must(project_.build({"late"}));
  EXPECT_EQ(read_file(project_.output("late")), "42\n");
}

}  // namespace
}  // namespace tenon::test
