// C++20 modules with tools that are newer than Debian's: gcc 15 and CMake 4.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

class ModulesWithNewTools : public testing::Test {
 protected:
  ModulesWithNewTools() {
    tools_ = need_tools_of("new-tools");
    project_.write("a.cppm", "export module a;\nexport import :part;\n");
    write_partition("1");
    project_.write("main.cc",
                   "#include <cstdio>\nimport a;\nint main() { std::printf(\"%d\\n\", part()); }\n");
  }

  void write_partition(const std::string& value) {
    project_.write("part.cppm",
                   "export module a:part;\nexport inline int part() { return " + value + "; }\n");
  }

  [[nodiscard]] Path gcc() const { return tools_ / "x86_64-conda-linux-gnu-g++"; }

  Project project_;
  Path tools_;
};

TEST_F(ModulesWithNewTools, GccBuildsThemWithTheStandardModule) {
  project_.set_env("CXX", gcc());
  project_.manifest("[bin.app]\nsources = ['*.cppm', 'main.cc']\ncxxStd = 'c++23'");
  EXPECT_EQ(project_.run().out, "1\n");
  write_partition("2");
  project_.write("main.cc", "import a;\nimport std;\nint main() { std::println(\"{}\", part()); }\n");
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(ModulesWithNewTools, CMakeProjectBuilds) {
  project_.use_toolchain("zig");
  project_.set_env("PATH", tools_.string() + ":" + project_.command().env["PATH"]);
  project_.remove("tenon.toml");
  project_.write("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.28)\nproject(app CXX)\nset(CMAKE_CXX_STANDARD 20)\n"
                 "add_library(a)\ntarget_sources(a PUBLIC FILE_SET CXX_MODULES FILES a.cppm part.cppm)\n"
                 "add_executable(app main.cc)\ntarget_link_libraries(app a)\n");
  EXPECT_EQ(project_.run().out, "1\n");
  write_partition("2");
  EXPECT_EQ(project_.run().out, "2\n");
}

TEST_F(ModulesWithNewTools, CMakeImportsWhatWasInstalled) {
  project_.set_env("CXX", gcc());
  project_.manifest(
      "[dependencies]\ninner = { path = '../inner' }\n"
      "[native]\nsources = ['*.cppm']\ndefines = ['OWN=3']\nprivateInclude = ['private']");
  project_.neighbour("inner", "[native]\nsources = ['b.cppm']\ndefines = ['OWN=40']");
  project_.write("../inner/b.cppm", "export module b;\nexport constexpr int b = OWN;\n");
  project_.write("private/own.h", "#define VALUE OWN\n");
  project_.write("part.cppm",
                 "module;\n#include <own.h>\nexport module a:part;\nimport b;\nexport inline int part() { "
                 "return VALUE + b; }\n");
  ASSERT_EQ(project_.start("install", {"--prefix", project_.path("../prefix")}).wait().status, 0);
  project_.write("../user/CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.28)\nproject(user CXX)\nfind_package(app REQUIRED)\n"
                 "add_executable(user ../app/main.cc)\ntarget_link_libraries(user app::app)\n");
  ASSERT_EQ(project_
                .execute({tools_ / "cmake", "-GNinja", "-S../user", "-B../build",
                          "-DCMAKE_PREFIX_PATH=" + project_.path("../prefix").string()})
                .status,
            0);
  ASSERT_EQ(project_.execute({tools_ / "cmake", "--build", "../build"}).status, 0);
  EXPECT_EQ(project_.execute({project_.path("../build/user")}).out, "43\n");
}

}  // namespace
}  // namespace tenon::test
