// `graph`, and `--trace` with its critical path.

#include <gtest/gtest.h>

#include "audited.h"
#include "link/tools.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

std::string graph(Project& project, const Words& words = {}) {
  return printed(project.start("graph", words).wait());
}

TEST(Graph, DrawsEachPackageOnceAndCompilesNothing) {
  Project project;
  project.extend_manifest("[dependencies]\nleft = { path = '../left' }\nright = { path = '../right' }");
  project.neighbour("left", "[dependencies]\nbase = { path = '../base' }");
  project.neighbour("right", "[dependencies]\nleft = { path = '../left', public = true }");
  project.neighbour("base", "version = '1.2.0'");
  EXPECT_EQ(graph(project), R"(app
├── left (../left)
│   └── base 1.2.0 (../base)
└── right (../right)
    └── left (../left) [public] (*)
)");
  EXPECT_FALSE(project.has(project.output()));
  const Record document = parse_records("[" + graph(project, {"--json"}) + "]").at(0);
  EXPECT_EQ(items(document, "nodes").size(), 4);
  const Record edge = item_with(document, "edges", "kind", "public");
  EXPECT_EQ(item_at(document, "nodes", edge["from"])["label"], "right");
  EXPECT_EQ(item_at(document, "nodes", edge["to"])["label"], "left");
}

TEST(Graph, ActionsAreTheStepsOfABuildAndOddNamesStayTextInDot) {
  Project project;
  project.write("a\" ]; x -> y \\N <b>&lt;\n.c", "int odd;\n");
  EXPECT_EQ(graph(project, {"--actions"}),
            "link app\n├── compile a\" ]; x -> y \\N <b>&lt;\\x0a.c\n└── compile main.c\n");

  project.write("../steps.dot", graph(project, {"--actions", "--format", "dot"}));
  const Record drawn =
      parse_records("[" + printed(project.execute({need_program("dot"), "-Tjson", "../steps.dot"})) + "]")
          .at(0);
  EXPECT_EQ(items(drawn, "objects").size(), 3);
  EXPECT_EQ(items(drawn, "edges").size(), 2);
  EXPECT_EQ(drawn["objects/1/_ldraw_/2/text"], "compile a\" ]; x -> y \\N <b>&lt;\\x0a.c");
}

TEST(Trace, HasASpanForEachStepAndTheSummaryHasTheLongestChain) {
  Project project;
  project.write("slow\".c", "int slow;\n");
  project.wrap_compile_of("slow*", "sleep 1; cc \"$@\"");
  const Record summary = project.build_report({"--trace", "../trace.json", "-j", "2"}).only("summary");
  EXPECT_EQ(summary["criticalPath/0"], "slow\".c");
  EXPECT_EQ(summary["criticalPath/1"], "app");

  const Record trace = parse_records("[" + project.read("../trace.json") + "]").at(0);
  const Record slow = item_with(trace, "traceEvents", "name", "slow\".c");
  const Record link = item_with(trace, "traceEvents", "cat", "link");
  EXPECT_EQ(slow["ph"], "X");
  EXPECT_EQ(slow["args/critical"], "true");
  EXPECT_EQ(item_with(trace, "traceEvents", "name", "main.c")["args/critical"], "false");
  EXPECT_GE(std::stol(link["ts"]), std::stol(slow["ts"]) + std::stol(slow["dur"]));

  project.write("value.h", "#define VALUE 2\n");
  EXPECT_TRUE(contains(line_with(project.build({"--trace", "../trace.json"}).err, "Critical"), "main.c"));
}

TEST(Trace, IsWrittenWhenTheBuildFails) {
  Project project;
  project.write("value.h", "#error broken\n");
  ASSERT_EQ(project.build({"--trace", "../trace.json"}).status, 1);
  const Record trace = parse_records("[" + project.read("../trace.json") + "]").at(0);
  EXPECT_EQ(item_with(trace, "traceEvents", "cat", "compile")["args/outcome"], "failed");
}

TEST(Schedule, StepThatTookLongestLastTimeStartsFirst) {
  Project project;
  for (const char* name : {"a.c", "slow.c", "z.c"}) project.write(name, "#include \"value.h\"\n");
  project.wrap_compile_of("slow.c", "sleep 1; cc \"$@\"");
  must(project.build());
  project.write("value.h", "#define VALUE 2\n");
  EXPECT_EQ(project.build_report({"-j", "1"}).all("action").at(0)["label"], "slow.c");
}

}  // namespace
}  // namespace tenon::test
