// Scripts and rules in dependencies.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

constexpr const char* uses_numbers = "[dependencies]\nnumbers = { path = '../numbers' }";
constexpr const char* trusts_numbers = "[trust]\nbuild-scripts = ['numbers']";

// A package whose script generates the header that it exports.
void write_numbers(const Project& project) {
  project.neighbour("numbers", "");
  write_generator(project, "../numbers");
  project.write("../numbers/number.txt", "7\n");
  project.write("../numbers/build.star", script_of(R"(
    print("numbers was evaluated")
    define = ctx.tool("define", sources = ["tools/define.c"])
    ctx.run([define, "number.txt", "@gen/number.h"], outputs = ["number.h"])
    ctx.native(include = ["@gen"]))"));
  project.write("main.c", program_printing("NUMBER", "#include <number.h>"));
}

class Trusted : public testing::TestWithParam<std::string> {};

INSTANTIATE_TEST_SUITE_P(Each, Trusted, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(Trusted, DependencyGeneratesFromItsOwnFolder) {
  Project project;
  project.use_sandbox(GetParam());
  write_numbers(project);
  project.write("number.txt", "0\n");
  project.extend_manifest(uses_numbers);
  project.extend_manifest(trusts_numbers);
  EXPECT_EQ(project.run().out, "7\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  project.write("../numbers/number.txt", "8\n");
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(Trust, RefusalShowsTheLineThatMendsIt) {
  Project project;
  write_numbers(project);
  project.extend_manifest(uses_numbers);
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0012"));
  EXPECT_TRUE(lacks(result.err, "numbers was evaluated"));
  const std::string line = R"(build-scripts = ["numbers"])";
  EXPECT_TRUE(contains(result.err, line));
  project.extend_manifest("[trust]\n" + line);
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(Trust, TakenBackStopsTheNextBuild) {
  Project project;
  write_numbers(project);
  project.extend_manifest(uses_numbers);
  const std::string untrusting = project.read("tenon.toml");
  project.extend_manifest(trusts_numbers);
  ASSERT_EQ(project.build().status, 0);
  project.write("tenon.toml", untrusting);
  EXPECT_TRUE(refused(project.build(), "PKG0012"));
}

TEST(Trust, OnlyTheRootGivesIt) {
  Project project;
  write_numbers(project);
  project.neighbour("middle", std::string{uses_numbers} + "\n" + trusts_numbers);
  project.extend_manifest(
      "[dependencies]\nmiddle = { path = '../middle' }\n[trust]\nbuild-scripts = ['middle']");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "PKG0012"));
  EXPECT_TRUE(contains(result.err, "\"numbers\""));
}

TEST(SharedRule, NeedsNoTrustAndLoadsFromItsOwnPackage) {
  Project project;
  print_generated(project, "NUMBER", "number.h");
  project.extend_manifest("[dependencies]\nrules = { path = '../rules' }");
  project.neighbour("rules", "");
  project.write("factor.star", "FACTOR = 0\n");
  project.write("../rules/factor.star", "FACTOR = 2\n");
  project.write("../rules/number.star", R"(load("//factor.star", "FACTOR")
def number(ctx, value):
    ctx.write("number.h", "#define NUMBER %d\n" % (value * FACTOR))
)");
  script(project, "    number(ctx, 21)", "load('@rules//number.star', 'number')");
  EXPECT_EQ(project.run().out, "42\n");
  project.write("../rules/factor.star", "FACTOR = 3\n");
  EXPECT_EQ(project.run().out, "63\n");
}

TEST(SharedRule, OfAnIndirectDependencyIsRefused) {
  Project project;
  project.extend_manifest("[dependencies]\nmiddle = { path = '../middle' }");
  project.neighbour("middle", "[dependencies]\nrules = { path = '../rules' }");
  project.neighbour("rules", "");
  project.write("../rules/a.star", "A = 1\n");
  script(project, "    pass", "load('@rules//a.star', 'A')");
  const Result result = project.build();
  EXPECT_TRUE(failed_with(result, "BLD0002"));
  EXPECT_TRUE(contains(result.err, script_line(project, "@rules")));
}

}  // namespace
}  // namespace tenon::test
