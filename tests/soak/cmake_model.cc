// A CMake project with generated sources, as a function of a few choices.

#include "soak/model.h"

namespace tenon::test {
namespace {

constexpr const char* opening = R"(cmake_minimum_required(VERSION 3.20)
# Testing the compiler would take most of each build's time.
set(CMAKE_C_COMPILER_FORCED ON)
project(app C)
set(LEVEL 0 CACHE STRING "")
configure_file(config.h.in config.h)
include_directories(first second ${CMAKE_BINARY_DIR})
add_executable(tool tool.c)
add_custom_command(OUTPUT made.c COMMAND tool <${CMAKE_SOURCE_DIR}/data.txt >made.c DEPENDS tool)
)";

constexpr const char* generator = R"(int printf(const char*, ...), getchar(void);
int main(void) { return printf("#include <value.h>\nint made = %c + VALUE + %d;\n", getchar(), STEP) < 0; }
)";

std::string build_file(const Choices& choices) {
  std::string text = opening;
  text += "add_compile_definitions(" + choices.at("definition") + ")\n";
  text += choices.at("sources") == "globbed" ? "file(GLOB parts parts/*.c)\n" : "set(parts parts/one.c)\n";
  text += "add_library(parts " + choices.at("library") + " ${parts} made.c)\n";
  text += "add_executable(" + choices.at("program's name") + " main.c)\n";
  text += "target_link_libraries(" + choices.at("program's name") + " parts)\n";
  if (choices.at("after the link") != "nothing") {
    text += "add_custom_command(TARGET " + choices.at("program's name") + " POST_BUILD COMMAND " +
            choices.at("after the link") + ")\n";
  }
  text += "include(more.cmake OPTIONAL)\n";
  return text + (choices.at(breakage) == "bad build file" ? "add_library(\n" : choices.at("comment"));
}

Situation situation_for(const Choices& choices) {
  Situation situation{.profile = choices.at("profile"), .options = {"-DLEVEL=" + choices.at("LEVEL")}};
  std::map<std::string, Node>& files = situation.files;
  const std::string& broken = choices.at(breakage);
  files["CMakeLists.txt"] = {build_file(choices)};
  files["config.h.in"] = {"#define CONFIGURED (@LEVEL@ + " + choices.at("template") + ")\n"};
  files["tool.c"] = {"#define STEP " + choices.at("generator") + "\n" + generator};
  if (broken != "missing data") files["data.txt"] = {choices.at("data")};
  files["second/value.h"] = {"#define VALUE " + choices.at("header") + "\n"};
  if (choices.at("earlier header") == "yes") files["first/value.h"] = {"#define VALUE 9\n"};
  files["parts/one.c"] = {"#include <config.h>\nint one = CONFIGURED + " + choices.at("source") + ";\n"};
  if (choices.at("second source") == "yes") files["parts/two.c"] = {"int two = 2;\n"};
  files["main.c"] = {std::string{"#include <value.h>\nextern int made, one;\nint main(void) { return made + "
                                 "one + VALUE + FLAG; }\n"} +
                     (broken == "#error" ? "#error\n" : "")};
  if (choices.at("more.cmake") != "none") files["more.cmake"] = {choices.at("more.cmake") + "\n"};
  return situation;
}

}  // namespace

const Model& cmake_model() {
  static const Model model{
      {{"profile", {"debug", "release"}},
       {"LEVEL", {"0", "1"}},
       {"definition", {"FLAG=1", "FLAG=2"}},
       {"comment", {"", "# a comment\n"}},
       {"sources", {"globbed", "listed"}},
       {"library", {"STATIC", "SHARED", "OBJECT"}},
       {"program's name", {"app", "other"}},
       {"after the link", {"nothing", "cp tool copy", "echo mark >>$<TARGET_FILE:tool>"}},
       {"more.cmake",
        {"none", "target_compile_options(parts PRIVATE -O1)",
         "file(WRITE ${CMAKE_SOURCE_DIR}/first/value.h \"#define VALUE 5\")"}},
       {"template", {"1", "2"}},
       {"generator", {"1", "2"}},
       {"data", {"1", "2", "2 and more"}},
       {"header", {"1", "2"}},
       {"earlier header", {"no", "yes"}},
       {"source", {"1", "22"}},
       {"second source", {"no", "yes"}},
       {breakage, {"none", "#error", "missing data", "bad build file"}}},
      situation_for};
  return model;
}

}  // namespace tenon::test
