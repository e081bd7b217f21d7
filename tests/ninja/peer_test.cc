// Tenon and the machine's Ninja accept the same files, and find the same commands in them.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "base/file.h"
#include "ninja/parser.h"
#include "support/machine.h"
#include "support/process.h"

namespace tenon::test {
namespace {

// "OUTPUT: COMMAND" of each edge that has an input, or nullopt if the file is refused.
using Commands = std::optional<Words>;

Commands of_ninja(const Path& folder) {
  const Result result = run(Words{need_program("ninja"), "-C", folder, "-t", "compdb"});
  if (result.status != 0) return std::nullopt;
  Words commands;
  for (const nlohmann::json& entry : nlohmann::json::parse(result.out))
    commands.push_back(entry["output"].get<std::string>() + ": " + entry["command"].get<std::string>());
  return commands;
}

Commands of_tenon(const Path& folder) try {
  const ninja::Graph graph =
      ninja::parse("build.ninja", [&](const std::string& path) { return base::read_file(folder / path); });
  Words commands;
  for (const ninja::Edge& edge : graph.edges) {
    if (edge.all_inputs().empty()) continue;
    const ninja::Node* first = (edge.outputs.empty() ? edge.implicit_outputs : edge.outputs).front();
    commands.push_back(first->path + ": " + graph.variable(edge, "command"));
  }
  return commands;
} catch (const base::Error&) {
  return std::nullopt;
}

TEST(BesideNinja, CMakesFilesHaveTheSameCommands) {
  const TempFolder folder;
  write_file(folder.path() / "it's a $ource/main.c", "int main(void) {}\n");
  write_file(folder.path() / "CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(peer C)
set_property(GLOBAL PROPERTY JOB_POOLS two=2)
add_custom_command(OUTPUT made.c COMMAND ${CMAKE_COMMAND} -E touch made.c BYPRODUCTS "a: b" JOB_POOL two VERBATIM)
add_library(shared SHARED made.c)
set_target_properties(shared PROPERTIES VERSION 1.2 SOVERSION 1)
add_executable(app "it's a $ource/main.c")
target_compile_definitions(app PRIVATE "TEXT=\"$x | y\"")
target_link_libraries(app shared)
add_custom_command(TARGET app POST_BUILD COMMAND echo done)
install(TARGETS app)
)");
  const Path build = folder.path() / "build";
  ASSERT_EQ(run(Words{need_program("cmake"), "-G", "Ninja", "-S", folder.path(), "-B", build}).status, 0);
  const Commands expected = of_ninja(build);
  EXPECT_GT(expected.value_or(Words{}).size(), 10U);
  EXPECT_EQ(of_tenon(build), expected);
}

class RandomFile {
 public:
  explicit RandomFile(unsigned seed) : random_(seed) {}

  std::string text(bool includes) {
    std::string file =
        includes ? "rule r\n  command = $a $in ${description} >$out\n  description = $b $rspfile\n" : "";
    for (unsigned count = 2 + random_() % 6; count > 0; --count) file += statement(includes);
    return file;
  }

 private:
  std::string one_of(const Words& choices) { return choices[random_() % choices.size()]; }
  std::string seldom(const Words& choices) { return random_() % 40 == 0 ? one_of(choices) : ""; }

  std::string line_end() {
    return seldom({"\r", " ", " # x", "\t", ":", "$"}) + one_of({"\n", "\n", "\r\n", "\n  # note\n"}) +
           seldom({"\n", " \n"});
  }
  std::string variable() { return one_of({"a", "b", "a.b", "description", "rspfile", "command", "in"}); }

  std::string value() {
    std::string text;
    for (unsigned count = random_() % 4; count > 0; --count)
      text += one_of({"x", " ", "$a", "${b}", "$a.b", "${a.b}", "$$", "$ ", "$:", "|", "#", "é", "$\n  ",
                      "$out", "$in_newline"}) +
              seldom({"$!", "${", "${}"});
    return text;
  }

  std::string path() {
    const std::string name = "f" + std::to_string(random_() % 60);
    return " " + one_of({"", "", "./", "d/../", "../", "d//", "/", "/../", "../d/../../", "${a}", "$\n "}) +
           name + one_of({"", "", "$ x", "'", "$:", "/", "/.", "=", "#", "é"});
  }

  std::string bindings() {
    std::string text;
    for (unsigned count = random_() % 3; count > 0; --count)
      text += "  " + variable() + " = " + value() + line_end();
    return text;
  }

  std::string edge() {
    std::string text = "build" + path();
    text += one_of({"", "", path(), " |" + path()}) + one_of({":", ": ", " : "}) +
            one_of({"r", "r", "r", "r", "phony"}) + seldom({"s"}) + path();
    for (const char* sign : {"", " |", "||", " |@"}) text += one_of({"", sign + path()});
    return text + line_end() + bindings() +
           seldom({"  pool = console\n", "  pool = p\n", "  dyndep = $in\n"});
  }

  std::string statement(bool includes) {
    const unsigned kind = random_() % 10;
    if (kind < 5) return edge();
    if (kind < 8) return variable() + one_of({"=", " = "}) + value() + line_end();
    if (kind == 8)
      return one_of({"pool p\n  depth = 2", "rule rs\n  command = s" + value(),
                     includes ? "" : "rule r\n  command = $b$in"}) +
             line_end();
    return includes ? one_of({"include", "subninja"}) + " other" + line_end() : seldom({"default f1\n"});
  }

  std::mt19937 random_;
};

TEST(BesideNinja, RandomFilesAreReadAlike) {
  const TempFolder folder;
  int accepted = 0;
  for (unsigned seed = 0; seed < 400; ++seed) {
    RandomFile random(seed);
    const std::string first = random.text(true);
    const std::string other = random.text(false);
    write_file(folder.path() / "build.ninja", first);
    write_file(folder.path() / "other", other);
    const Commands expected = of_ninja(folder.path());
    ASSERT_EQ(of_tenon(folder.path()), expected) << "seed " << seed << ":\n"
                                                 << first << "-- other:\n"
                                                 << other;
    accepted += expected ? 1 : 0;
  }
  EXPECT_GT(accepted, 100);
  EXPECT_LT(accepted, 380);
}

}  // namespace
}  // namespace tenon::test
