// -fopenmp, in manifests and in CMake and Meson projects.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

constexpr const char* counts_threads = R"(#include <omp.h>
int threads(void) {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
  count += omp_get_thread_num() + 1;
  return count;
}
)";

class DriverOpenMp : public testing::Test {
 protected:
  void SetUp() override {
    project_.use_toolchain("zig");
    project_.write("threads.c", counts_threads);
    project_.write("main.c", program_printing("threads()", "int threads(void);"));
    project_.manifest(R"([native]
sources = ["threads.c"]
flags = ["-fopenmp"]
linkFlags = ["-fopenmp"]
[bin.app]
sources = ["main.c"]
[test.unit]
sources = ["main.c"])");
  }

  void expect_installed_program_to_run() {
    must(project_.start("install", {"--profile", "debug", "--prefix", project_.path("../prefix")}).wait());
    project_.clean();
    EXPECT_TRUE(project_.has("../prefix/lib/libomp.so"));
    EXPECT_EQ(project_.execute({project_.path("../prefix/bin/app")}).out, "6\n");
  }

  void expect_project_to_work() {
    project_.remove("tenon.toml");
    EXPECT_EQ(project_.test_report().tests(), Words{"unit passed"});
    EXPECT_EQ(project_.execute({project_.output()}).out, "6\n");
    EXPECT_TRUE(contains(printed(project_.tenon({"audit", "app"})), "libomp.so, linked against"));
    expect_installed_program_to_run();
  }

  Project project_;
};

TEST_F(DriverOpenMp, LibraryLiesBesideProgramsAndTestsAndIsAuditedAndInstalled) {
  EXPECT_EQ(project_.test_report().tests(), Words{"unit passed"});
  EXPECT_EQ(project_.execute({project_.output()}).out, "6\n");
  EXPECT_TRUE(contains(printed(project_.tenon({"audit", "app"})), "openmp/libomp.so"));
  expect_installed_program_to_run();
}

TEST_F(DriverOpenMp, SharedLibraryBringsTheLibraryWhichGoesWithTheFlag) {
  project_.manifest(
      "[native]\nsources = ['threads.c']\nshared = true\nflags = ['-fopenmp']\n"
      "linkFlags = ['-fopenmp']\n[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(project_.run().out, "6\n");
  project_.write("main.c", program_printing("1"));
  project_.manifest("[bin.app]\nsources = ['main.c']");
  must(project_.build());
  EXPECT_FALSE(project_.has(project_.output("libomp.so")));
}

TEST_F(DriverOpenMp, GccsNameForTheRuntimeStillRunsThreads) {
  project_.manifest(
      "[bin.app]\nsources = ['main.c', 'threads.c']\nflags = ['-fopenmp=libgomp']\n"
      "linkFlags = ['-fopenmp=libgomp']");
  EXPECT_EQ(project_.run().out, "6\n");
}

TEST_F(DriverOpenMp, CxxUnitIsRightWithPrecompiledHeaders) {
  project_.write("main.cc", R"(#include <string>
#include <vector>
#include <cstdio>
int main() {
  std::vector<std::string> words(3, "ab");
  size_t size = 0;
#pragma omp parallel num_threads(3) reduction(+ : size)
  size += words.back().size();
  std::printf("%zu\n", size);
})");
  project_.manifest(
      "[bin.app]\nsources = ['main.cc']\n[profile.debug]\nflags = ['-fopenmp']\nlinkFlags = ['-fopenmp']");
  EXPECT_EQ(project_.run().out, "6\n");
}

TEST_F(DriverOpenMp, MissingFlagIsNamed) {
  project_.manifest("[bin.app]\nsources = ['*.c']");
  EXPECT_TRUE(contains(project_.build().err, "compile and link with -fopenmp"));
  project_.extend_manifest("flags = ['-fopenmp']");
  EXPECT_TRUE(contains(project_.build().err, "add \"-fopenmp\" to `linkFlags`"));
}

TEST_F(DriverOpenMp, AnotherTargetIsRefusedWithTheWayOut) {
  const Result result = project_.build({"--target", arm_linux});
  EXPECT_TRUE(refused(result, "BLD0004"));
  EXPECT_TRUE(contains(result.err, project_.place_of("flags = ")));
  EXPECT_TRUE(contains(result.err, "move it to the layer `x86_64-linux-gnu`"));
}

TEST_F(DriverOpenMp, CMakeFindsIt) {
  write_build_file(project_, "cmake", "", R"(find_package(OpenMP 4.5 REQUIRED)
add_executable(app main.c threads.c)
target_link_libraries(app OpenMP::OpenMP_C)
install(TARGETS app)
enable_testing()
add_test(NAME unit COMMAND app))");
  expect_project_to_work();
}

TEST_F(DriverOpenMp, MesonFindsIt) {
  write_build_file(
      project_, "meson", "",
      "test('unit', executable('app', 'main.c', 'threads.c', dependencies: dependency('openmp'), "
      "install: true))");
  expect_project_to_work();
}

TEST_F(DriverOpenMp, CMakeProjectGetsTheLibraryFromADependency) {
  project_.write("../threads/threads.c", counts_threads);
  project_.neighbour("threads",
                     "[native]\nsources = ['threads.c']\nflags = ['-fopenmp']\nlinkFlags = ['-fopenmp']");
  write_build_file(project_, "cmake", "",
                   "find_package(threads REQUIRED)\nadd_executable(app main.c)\ntarget_link_libraries(app "
                   "threads::threads)");
  project_.manifest("[cmake]\n[dependencies]\nthreads = { path = '../threads' }");
  EXPECT_EQ(project_.run().out, "6\n");
}

TEST_F(DriverOpenMp, UserOfACMakeDependencyGetsTheLibrary) {
  project_.write("../threads/threads.c", counts_threads);
  project_.write("../threads/config.cmake",
                 "find_package(OpenMP)\ninclude(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)\n");
  write_build_file(project_, "cmake", "../threads", R"(find_package(OpenMP REQUIRED)
add_library(threads threads.c)
target_link_libraries(threads PRIVATE OpenMP::OpenMP_C)
install(TARGETS threads EXPORT targets)
install(EXPORT targets DESTINATION lib/cmake/threads)
install(FILES config.cmake DESTINATION lib/cmake/threads RENAME threads-config.cmake))");
  project_.manifest("[dependencies]\nthreads = { path = '../threads' }\n[bin.app]\nsources = ['main.c']");
  EXPECT_EQ(project_.run().out, "6\n");
}

}  // namespace
}  // namespace tenon::test
