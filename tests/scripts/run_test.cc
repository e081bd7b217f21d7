// Generators: `ctx.run`, `ctx.tool`, `ctx.host_tool` and `ctx.c_env`.

#include "scripts/scripts.h"

namespace tenon::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* run_generator = R"(
    define = ctx.tool("define", sources = ["tools/define.c"])
    ctx.run([define, "number.txt", "@gen/number.h"], outputs = ["number.h"], label = "number"))";

// A program that prints NUMBER from a generated number.h, and what a generator needs to make that 7.
void prepare(const Project& project) {
  print_generated(project, "NUMBER", "number.h");
  write_generator(project);
  project.write("number.txt", "7\n");
}

class Generator : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project.use_sandbox(GetParam());
    prepare(project);
  }

  void expect_sources_to_resist_a_tool();

  Project project;
};

INSTANTIATE_TEST_SUITE_P(Each, Generator, testing::Values("namespaces", "landlock"), parameter_name);

TEST_P(Generator, RunsAgainOnlyWhenAFileThatItOpenedChanges) {
  script(project, run_generator);
  EXPECT_EQ(project.build_report().ran("run"), Words{"number"});
  EXPECT_EQ(project.run().out, "7\n");
  project.write("unread.txt", "8\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  project.write("number.txt", "8\n");
  EXPECT_EQ(project.run().out, "8\n");

  project.clean();
  const Report restored = project.build_report();
  EXPECT_EQ(restored.ran(), Words{});
  EXPECT_EQ(restored.cached("run"), Words{"number"});
}

TEST_P(Generator, RebuiltButWritingTheSameBytesCompilesNothingAfterIt) {
  script(project, run_generator);
  ASSERT_EQ(project.build().status, 0);
  project.write("tools/define.c", project.read("tools/define.c") + "int unused = 1;\n");
  const Report report = project.build_report();
  EXPECT_EQ(report.ran("compile"), Words{"tools/define.c"});
  EXPECT_EQ(report.ran("link").size(), 1);
  EXPECT_EQ(report.ran("run"), Words{"number"});
}

TEST_P(Generator, StepsChainThroughTheirStreamsInAnyOrderOfDeclaration) {
  script(project, R"(
    ctx.run([ctx.tool("define", sources = ["tools/define.c"])], stdin = "@gen/twice.txt", stdout = "number.h")
    print(ctx.run([ctx.host_tool("sed"), "s/.*/&&/"], stdin = "number.txt", stdout = "twice.txt")))");
  const Result result = project.run();
  EXPECT_EQ(result.out, "77\n");
  EXPECT_TRUE(contains(result.err, R"(["@gen/twice.txt"])"));
  project.write("number.txt", "8\n");
  EXPECT_EQ(project.run().out, "88\n");
}

TEST_P(Generator, PathsFollowItsWorkingFolder) {
  project.extend_manifest("[native.vendor]\ndata = { path = '../data' }");
  project.write("../data/deep/here.txt", "1");
  project.write("sub/here.txt", "2");
  script(project, R"(
    sh, data = ctx.host_tool("sh"), ctx.vendor_dir("data")
    ctx.run([sh, "-c", 'cat here.txt >"$0"', "@gen/a"], cwd = "@data/deep", outputs = ["a"])
    ctx.run([sh, "-c", 'cat here.txt "$DATA" >"${0#-o}"', "-o" + ctx.gen_dir + "/b"], cwd = "sub",
            env = {"DATA": data + "/deep/here.txt"}, outputs = ["b"])
    ctx.run([sh, "-c", 'cat a b "$0" | ./define >number.h', "@data/deep/here.txt"], cwd = "@gen",
            inputs = ["@gen/a", "@gen/b", ctx.tool("define", sources = ["tools/define.c"])],
            outputs = ["number.h"]))");
  EXPECT_EQ(project.run().out, "1211\n");
  project.write("../data/deep/here.txt", "3");
  EXPECT_EQ(project.run().out, "3233\n");
}

TEST_P(Generator, AbsolutePathsHoldAfterAChangeOfFolder) {
  script(project, R"(
    define = ctx.tool("define", sources = ["tools/define.c"])
    paths = [ctx.absolute("number.txt"), ctx.absolute("@gen") + "/number.h"]
    ctx.run([ctx.host_tool("sh"), "-c", 'tool=$(pwd)/$0; cd "$TMPDIR" && "$tool" "$@"', define] + paths,
            outputs = ["number.h"]))");
  EXPECT_EQ(project.run().out, "7\n");
  project.write("number.txt", "8\n");
  EXPECT_EQ(project.run().out, "8\n");
}

TEST_P(Generator, OutputFolderHoldsOnlyWhatTheLastRunWrote) {
  project.write("main.c", program_printing("sum", "int sum;"));
  project.write("parts.txt", "1 20");
  write_executable(project, "parts.sh", R"sh(#!/bin/sh
mkdir -p "$1"
for n in $(cat parts.txt); do
  echo "extern int sum; __attribute__((constructor)) static void add(void) { sum += $n; }" >"$1/$n.c"
done
)sh");
  script(project, R"(
    ctx.run(["parts.sh", "@gen/parts"], output_dirs = ["parts"])
    ctx.native(sources = ["@gen/parts/*.c"]))");
  EXPECT_EQ(project.run().out, "21\n");
  project.write("parts.txt", "1 300");
  EXPECT_EQ(project.run().out, "301\n");
}

TEST_P(Generator, SeesNeitherWhatItDidNotNameNorTheUsersVariables) {
  project.write("../outside.txt", "");
  project.write(".env", "");
  project.set_env("OUTSIDE", project.path("../outside.txt"));
  project.set_env("SECRET", "told");
  write_executable(project, "look.sh", R"(#!/bin/sh
for file in number.txt "$1" "${1%named}unnamed" .env "$2"; do
  if test -e "$file"; then seen="$seen ${file##*/}"; fi
done
echo "saw [$seen$SECRET ]" >&2
echo '#define NUMBER 1'
)");
  script(project, R"(
    ctx.write("unnamed", "")
    ctx.run(["look.sh", ctx.write("named", ""), ctx.env("OUTSIDE")], stdout = "number.h"))");
  EXPECT_TRUE(contains(project.build({"-v"}).text(), "saw [ number.txt named ]"));
}

void Generator::expect_sources_to_resist_a_tool() {
  project.write("tools/meddle.c", R"(#include <stdio.h>
#include <sys/stat.h>
int main(void) {
  int refused = fopen("number.txt", "r") != NULL;
  refused = 10 * refused + (fopen("number.txt", "a") == NULL);
  refused = 10 * refused + (chmod("number.txt", 0777) != 0);
  refused = 10 * refused + (rename("number.txt", "moved.txt") != 0);
  printf("#define NUMBER %d\n", refused);
}
)");
  script(project, R"(    ctx.run([ctx.tool("meddle", sources = ["tools/meddle.c"])], stdout = "number.h"))");
  const fs::perms before = fs::status(project.path("number.txt")).permissions();
  EXPECT_EQ(project.run().out, "1111\n");
  EXPECT_EQ(project.read("number.txt"), "7\n");
  EXPECT_EQ(fs::status(project.path("number.txt")).permissions(), before);
}

TEST_P(Generator, CannotAppendToRenameOrChmodASourceAsRoot) {
  need_root();
  expect_sources_to_resist_a_tool();
}

TEST_P(Generator, CannotAppendToRenameOrChmodASourceAsItsOwner) {
  project.use_ordinary_user();
  project.use_sandbox(GetParam());
  expect_sources_to_resist_a_tool();
}

TEST_P(Generator, LinkOutOfTheProjectIsNoOutput) {
  const std::string marker = unique_word();
  project.write("../outside.txt", marker);
  project.set_env("OUTSIDE", project.path("../outside.txt"));
  script(
      project,
      R"(    ctx.run([ctx.host_tool("ln"), "-s", ctx.env("OUTSIDE"), "@gen/number.h"], outputs = ["number.h"]))");
  EXPECT_TRUE(failed_with(project.build(), "BLD0007"));
  for (const Path& file : files_below(project.cache())) {
    EXPECT_TRUE(lacks(read_file(file), marker)) << file;
  }
}

TEST_P(Generator, HostToolIsObservedLikeAnyInput) {
  project.set_env("PATH", project.path("../first/bin").string() + ":" +
                              project.path("../second/bin").string() + ":/usr/bin:/bin");
  script(project, R"(    ctx.run([ctx.host_tool("numberer")], stdout = "number.h"))");
  write_executable(project, "../second/bin/numberer", "#!/bin/sh\necho '#define NUMBER 1'\n");
  EXPECT_EQ(project.run().out, "1\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
  write_executable(project, "../second/bin/numberer", "#!/bin/sh\necho '#define NUMBER 2'\n");
  EXPECT_EQ(project.run().out, "2\n");
  write_executable(project, "../first/bin/numberer", "#!/bin/sh\necho '#define NUMBER 3'\n");
  EXPECT_EQ(project.run().out, "3\n");
}

TEST_P(Generator, CompilesWithTheEnvironmentOfEitherToolchain) {
  project.write("main.c", program_printing("foreign()", "int foreign(void);"));
  project.write("foreign/foreign.c",
                "#include <stdlib.h>\n#include \"seven.h\"\nint foreign(void) { return atoi(SEVEN); }\n");
  write_executable(project, "foreign/make.sh", R"(#!/bin/sh -e
"$CC" $CFLAGS -c foreign/foreign.c -o "$TMPDIR/foreign.o"
"$AR" rc "$1" "$TMPDIR/foreign.o"
"$RANLIB" "$1"
"$NM" "$1" | grep -q ' T foreign'
"$CC" $CFLAGS main.c "$1" -o "$TMPDIR/trial"
"$TMPDIR/trial"
)");
  script(project, R"(
    [archive] = ctx.run(["foreign/make.sh", "@gen/libforeign.a"], env = ctx.c_env(), outputs = ["libforeign.a"])
    ctx.link_archive(archive))");
  for (const char* toolchain : {"host", "zig"}) {
    SCOPED_TRACE(toolchain);
    project.use_toolchain(toolchain);
    // The shared cache must not answer for the other sandbox.
    const std::string comment = "// " + unique_word() + "\n";
    project.write("foreign/seven.h", comment + "#define SEVEN \"7\"\n");
    EXPECT_EQ(project.run().out, "7\n");
    project.write("foreign/seven.h", comment + "#define SEVEN \"77\"\n");
    EXPECT_EQ(project.run().out, "77\n");
  }
}

TEST(Tool, IsBuiltForThisMachineInACrossBuild) {
  Project project;
  prepare_to_run(project, arm_linux);
  prepare(project);
  project.write("tools/define.c",
                "#ifndef __x86_64__\n#error not the host\n#endif\n" + project.read("tools/define.c"));
  script(project, run_generator);
  EXPECT_EQ(printed(project.run({"--target", arm_linux})), "7\n");
}

TEST(Tool, MayBeBuiltFromWhatAnotherToolGenerated) {
  Project project;
  print_generated(project, "SQUARE", "square.h");
  write_generator(project);
  project.write("number.txt", "7\n");
  project.write("tools/square.c",
                "#include <stdio.h>\n#include <number.h>\n"
                "int main(void) { printf(\"#define SQUARE %d\\n\", NUMBER * NUMBER); }\n");
  script(project, std::string{run_generator} + R"(
    ctx.run([ctx.tool("square", sources = ["tools/square.c"], include = ["@gen"])], stdout = "square.h"))");
  EXPECT_EQ(project.run().out, "49\n");
}

TEST(Tool, HundredRestoredFromTheCacheAllRunAtOnce) {
  Project project;
  print_generated(project, "NUMBER", "99/number.h");
  write_generator(project);
  project.write("number.txt", "7\n");
  script(project, R"(
    for n in range(100):
        tool = ctx.tool("define%d" % n, sources = ["tools/define.c"])
        ctx.run([tool], stdin = "number.txt", stdout = "%d/number.h" % n))");
  ASSERT_EQ(project.build().status, 0);
  project.clean();
  project.write("number.txt", "8\n");
  const Report report = project.build_report({"-j", "16"});
  EXPECT_EQ(report.ran("compile"), Words{"main.c"});
  EXPECT_EQ(report.ran("run").size(), 100);
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(HostTool, OptionalOneIsNoneUntilItIsInstalled) {
  Project project;
  project.set_env("PATH", project.path("../bin").string() + ":/usr/bin:/bin");
  script(project, R"(    print("absent:", ctx.host_tool("numberer", required = False) == None))");
  EXPECT_TRUE(contains(project.build().err, "absent: True"));
  write_executable(project, "../bin/numberer", "#!/bin/sh\n");
  EXPECT_TRUE(contains(project.build().err, "absent: False"));
}

TEST(Run, TextIsShownOnlyOnFailureOrWhenAsked) {
  Project project;
  prepare(project);
  script(project, R"(    ctx.run(["talk.sh"], stdout = "number.h"))");
  const std::string talk = "#!/bin/sh\necho chatter >&2\necho '#define NUMBER 1'\n";
  write_executable(project, "talk.sh", talk);
  const Result quiet = project.build();
  EXPECT_EQ(quiet.status, 0);
  EXPECT_TRUE(lacks(quiet.text(), "chatter"));
  project.write("talk.sh", talk + "exit 0\n");
  EXPECT_TRUE(contains(project.build({"-v"}).text(), "chatter"));
  project.write("talk.sh", talk + "exit 3\n");
  const Result failed = project.build();
  EXPECT_TRUE(failed_with(failed, "BLD0001"));
  EXPECT_TRUE(contains(failed.err, "chatter"));
  EXPECT_TRUE(contains(failed.err, script_line(project, "talk.sh")));
}

}  // namespace
}  // namespace tenon::test
