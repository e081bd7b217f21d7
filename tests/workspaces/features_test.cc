// Features and optional dependencies.

#include <gtest/gtest.h>

#include "workspaces/workspace.h"

namespace tenon::test {
namespace {

class Features : public Workspace {
 protected:
  Features() {
    member(
        "libs/net",
        "[features]\ndefault = ['fast']\nfast = []\nmore = ['base']\n[dependencies]\nbase = { workspace = "
        "true, optional = true }\n"
        "[native]\n" +
            keys_of("net") +
            "[native.feature.fast]\ndefines = ['FAST=1']\n[native.feature.more]\ndefines = ['MORE=base()']");
    project_.write("libs/net/net/net.c",
                   "#ifndef FAST\n#define FAST 0\n#endif\n#ifdef MORE\n#include \"base.h\"\n#else\n#define "
                   "MORE 0\n#endif\n"
                   "int net(void) { return FAST + MORE; }\n");
  }

  void app(const std::string& dependency_keys, const std::string& tables = {}) {
    member("apps/app", "[dependencies]\nnet = { path = '../../libs/net'" + dependency_keys +
                           " }\n[bin.app]\nsources = ['main.c']\n" + tables);
  }
};

TEST_F(Features, OptionsAndDependentsTurnThemOn) {
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(project_.run({"--features", "more"}).out, "41\n");
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_EQ(in("apps/app", "run", {"--features", "net/more"}).out, "41\n");
  EXPECT_EQ(project_.run({"--all-features"}).out, "41\n");
  app(", features = ['more']");
  EXPECT_EQ(project_.run().out, "41\n");
}

TEST_F(Features, MemberIsBuiltWithTheUnionWhereverTheCommandStarts) {
  app(", features = ['more']");
  ASSERT_EQ(in("libs/net", "build").status, 0);
  EXPECT_EQ(project_.build_report().ran("compile"), Words{"apps/app/main.c"});
}

TEST_F(Features, DefaultsCanBeLeftOff) {
  app(", defaultFeatures = false", "[features]\ndefault = ['net/more']");
  EXPECT_EQ(in("apps/app", "run", {"--no-default-features"}).out, "0\n");
  project_.write("tenon.toml", "[workspace]\nmembers = ['apps/app']\n");
  member("libs/net", "[features]\ndefault = ['fast']\nfast = []\nmore = []\n[native]\n" + keys_of("net") +
                         "[native.feature.fast]\ndefines = ['FAST=1']");
  EXPECT_EQ(project_.run().out, "0\n");
}

TEST_F(Features, OptionalDependencyThatIsOffIsNotEvenRead) {
  member("apps/app",
         "[dependencies]\ngone = { path = '../../gone', optional = true }\n[features]\nweak = ['gone?/x']\n"
         "[bin.app]\nsources = ['main.c']\nuses = ['gone']");
  project_.write("apps/app/main.c", program_printing("5"));
  EXPECT_EQ(project_.run({"--features", "weak"}).out, "5\n");
  EXPECT_TRUE(refused(project_.run({"--features", "gone"}), "PKG0004"));
}

TEST_F(Features, ReachScriptsAndGeneratedFiles) {
  app("",
      "include = ['@gen']\n[features]\none = []\ntwo = ['one']\n[generate.'config.h']\ndefines = { N = 0 "
      "}\n[generate.'config.h'.feature.two]\ndefines = { N = 20 }");
  project_.write("apps/app/build.star",
                 "def build(ctx):\n    ctx.write('count.h', str(len(ctx.features)))\n");
  project_.write(
      "apps/app/main.c",
      program_printing("N + count", "#include \"config.h\"\nint count =\n#include \"count.h\"\n;"));
  EXPECT_EQ(project_.run().out, "0\n");
  EXPECT_EQ(project_.run({"--features", "two"}).out, "22\n");
}

TEST_F(Features, ProgramMayRequireOne) {
  app("", "requiredFeatures = ['cli']\n[features]\ncli = []");
  EXPECT_EQ(project_.build_report().ran("link"), Words{});
  EXPECT_TRUE(contains(project_.run({"app"}).err, "add --features cli"));
  EXPECT_EQ(project_.run({"--features", "cli"}).out, "1\n");
}

TEST_F(Features, UnknownOneIsRefusedWhereItIsNamed) {
  EXPECT_TRUE(contains(project_.build({"--features", "mroe"}).err, "did you mean `more`"));
  for (const auto& [keys, tables] : {std::pair{", features = ['fats']", ""},
                                     {"", "[features]\na = ['net/fats']"},
                                     {"", "[features]\na = ['b']"},
                                     {"", "[features]\na = ['dep:net']"},
                                     {"", "[features]\na = ['x/y']"},
                                     {"", "[bin.app.feature.b]"}}) {
    app(keys, tables);
    const Result result = project_.build({"--all-features"});
    EXPECT_TRUE(refused(result, "PKG0020")) << keys << tables;
    EXPECT_TRUE(contains(result.err, "apps/app/tenon.toml:"));
  }
}

TEST_F(Features, CycleIsRefused) {
  app("", "[features]\na = ['b']\nb = ['a']");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "PKG0010"));
  EXPECT_TRUE(contains(result.err, "a -> b -> a"));
}

TEST_F(Features, BuildOfAnotherMemberKeepsWhatAProgramWithAFeatureLoads) {
  project_.neighbour("extra", "[native]\nshared = true\n" + keys_of("extra"));
  write_function(project_, "../extra", "extra", "9");
  member("apps/app",
         "[dependencies]\nextra = { path = '../../../extra', optional = true }\n[bin.app]\nsources = "
         "['main.c']\nrequiredFeatures = ['extra']");
  project_.write("apps/app/main.c", program_printing("extra()", "#include \"extra.h\""));
  ASSERT_EQ(project_.build({"-p", "app", "--features", "extra"}).status, 0);
  ASSERT_EQ(project_.build({"-p", "base"}).status, 0);
  EXPECT_EQ(project_.execute({project_.output("app")}).out, "9\n");
}

TEST_F(Features, TestIsLeftOutWithTheProgramThatItStarts) {
  app("", "requiredFeatures = ['cli']\n[features]\ncli = []\n[test.cli]\ncommand = ['@bin/app']");
  EXPECT_EQ(project_.test({"--list"}).out, "base:unit\n");
  EXPECT_EQ(project_.test({"--list", "--features", "cli"}).out, "base:unit\napp:cli\n");
}

}  // namespace
}  // namespace tenon::test
