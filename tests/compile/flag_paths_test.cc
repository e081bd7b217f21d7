// Paths in flags: they start at their package, at a tree or at @gen, in the root and in a dependency alike.

#include <gtest/gtest.h>

#include <string>

#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

// The program prints what `value()` of the neighbour `lib` returns: VALUE, or 1 if that is not defined.
void use_library(const Project& project, const std::string& keys, const std::string& preamble = "") {
  project.manifest("[dependencies]\nlib = { path = '../lib' }\n[bin.app]\nsources = ['main.c']");
  project.write("main.c", program_printing("value()", "int value(void);"));
  project.neighbour("lib", "[native]\nsources = ['lib.c']\n" + keys);
  project.write("../lib/lib.c",
                preamble + "\n#ifndef VALUE\n#define VALUE 1\n#endif\nint value(void) { return VALUE; }\n");
}

TEST(FlagPath, IncludeFolderOfADependencyIsFoundInEverySpelling) {
  Project project;
  project.write("../lib/vendor/error.h", "#define VALUE 7\n");  // the system has one too
  project.write("../lib/outer.rsp", "@inner.rsp\n");
  project.write("../lib/inner.rsp", "-isystem 'vendor'\n");
  for (const std::string flags :
       {"'-Ivendor'", "'-I', 'vendor'", "'-isystem', 'vendor'", "'-isystem./vendor'",
        "'--include-directory=vendor'", "'--include-directory', 'vendor'", "'-Wp,-DX,-I,vendor'",
        "'-Xpreprocessor', '-I', '-Xpreprocessor', 'vendor'", "'-include', 'vendor/error.h'",
        "'-iprefix', 'ven', '-iwithprefixbefore', 'dor'", "'@outer.rsp'", "'-Wp,-DX,@inner.rsp'"}) {
    use_library(project, "flags = [" + flags + "]", "#include <error.h>");
    const Result result = project.run();
    EXPECT_EQ(result.out, "7\n") << flags << result.err;
  }
  use_library(project, "files = [{ match = 'lib.c', flags = ['-isystem', 'vendor'] }]", "#include <error.h>");
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(FlagPath, WordThatIsNoPathStaysThoughAFileHasItsName) {
  Project project;
  use_library(project, "flags = ['-D', 'VALUE=7', '-std=c11']\nlinkFlags = ['-Wl,-z,now', '-u', 'value']");
  for (const std::string name : {"VALUE=7", "c11", "now", "value"}) project.write("../lib/" + name, "");
  const Result result = project.run();
  EXPECT_EQ(result.out, "7\n") << result.err;
}

TEST(FlagPath, FileOnTheLinkLineOfADependencyIsFoundInEverySpelling) {
  Project project;
  project.write("../extra.c", "int extra(void) { return 7; }\n");
  project.write("../lib/pre/link.ld", "INPUT(libextra.a)\n");
  project.write("../lib/link.rsp", "-L pre -lextra\n");
  ASSERT_EQ(project.execute({"cc", "-fPIC", "-c", "../extra.c", "-o", "../lib/pre/extra.o"}).status, 0);
  ASSERT_EQ(project.execute({"ar", "rc", "../lib/pre/libextra.a", "../lib/pre/extra.o"}).status, 0);
  for (const std::string flags :
       {"'pre/extra.o'", "'-L', 'pre', '-lextra'", "'-Wl,-L,pre,-lextra'",
        "'-Wl,--library-path=pre', '-lextra'", "'-Xlinker', '-L', '-Xlinker', 'pre', '-lextra'",
        "'-Wl,--whole-archive,pre/libextra.a,--no-whole-archive'", "'pre/link.ld'", "'@link.rsp'",
        "'-Wl,@link.rsp'"}) {
    use_library(project, "linkFlags = [" + flags + "]", "int extra(void);\n#define VALUE extra()");
    const Result result = project.run();
    EXPECT_EQ(result.out, "7\n") << flags << result.err;
  }
}

TEST(FlagPath, AssemblerOfADependencyFindsItsFolder) {
  Project project;
  use_library(
      project, "flags = ['-Wa,-I,blobs']",
      "__asm__(\".data\\nblob: .incbin \\\"seven\\\"\\n.text\");\nextern char blob;\n#define VALUE blob");
  project.write("../lib/blobs/seven", "\7");
  EXPECT_EQ(project.run().out, "7\n");
}

TEST(FlagPath, FoldersOfDAndPascalInADependencyAreFound) {
  need_program("ldc2");
  need_program("fpc");
  Project project;
  use_library(project, "");
  project.neighbour("lib", "[native]\nsources = ['lib.d']\nbetterC = true\ndFlags = ['-I', 'more']");
  project.write("../lib/lib.d", "import seven;\nextern (C) int value() { return number; }\n");
  project.write("../lib/more/seven.d", "enum number = 7;\n");
  EXPECT_EQ(project.run().out, "7\n");
  project.neighbour("lib", "[native]\nsources = ['lib.pas']\npascalFlags = ['-Fimore']");
  project.write("../lib/lib.pas",
                "library lib;\nfunction value: longint; cdecl;\nbegin value := {$I eight.inc} end;\n"
                "exports value;\nend.\n");
  project.write("../lib/more/eight.inc", "8");
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(FlagPath, MayStartAtATreeOrAtGenThatNothingElseNames) {
  Project project;
  use_library(
      project,
      "flags = ['-isystem', '@extra/include', '-include', '@gen/one.h']\n"
      "linkFlags = ['@gen/symbols.ld', '-Wl,@extra/more.ld']\n"
      "[native.vendor]\nextra = { path = '../extra' }\n"
      "[generate.'one.h']\ndefines = { ONE = 1 }\n[generate.'symbols.ld']\nfrom = 'symbols.in'",
      "#include <two.h>\nint alias(void);\nint four(void) { return 4; }\n#define VALUE ONE + TWO + alias()");
  project.write("../extra/include/two.h", "#define TWO 2\n");
  project.write("../extra/more.ld", "alias = between;\n");
  project.write("../lib/symbols.in", "between = four;\n");
  const Result result = project.run();
  EXPECT_EQ(result.out, "7\n") << result.err;
  project.write("../extra/include/two.h", "#define TWO 3\n");
  EXPECT_EQ(project.run().out, "8\n");
}

TEST(FlagPath, MisspeltTreeOrEndlessResponseFileIsRefused) {
  Project project;
  project.manifest("[bin.app]\nsources = ['*.c']\nflags = ['-I@gem']");
  EXPECT_TRUE(refused(project.build(), "PKG0002"));
  project.manifest("[bin.app]\nsources = ['*.c']\nflags = ['@loop']");
  project.write("loop", "@loop");
  EXPECT_TRUE(refused(project.build(), "PKG0002"));
}

TEST(FlagPath, OfAProfileStartsAtTheRootForEveryPackage) {
  Project project;
  use_library(project, "", "#include <error.h>\n#include <two.h>\n#define VALUE ONE + TWO + FOUR");
  project.extend_manifest(
      "[native.vendor]\nextra = { path = '../extra' }\n[generate.'one.h']\ndefines = { ONE = 1 }\n"
      "[profile.debug]\nflags = ['-Iboard', '-I@extra', '-include', '@gen/one.h']\nlinkFlags = "
      "['@extra/a.ld']");
  project.write("board/error.h", "#define FOUR 4\n");
  project.write("../extra/two.h", "#define TWO 2\n");
  project.write("../extra/a.ld", "unused = 1;\n");
  const Result result = project.run();
  EXPECT_EQ(result.out, "7\n") << result.err;
}

TEST(FlagPath, ToolOfAScriptWaitsForTheGeneratedFileThatItsFlagsName) {
  Project project;
  project.manifest("[bin.app]\nsources = ['main.c']\nprivateInclude = ['@gen']");
  project.write("main.c", program_printing("\n#include \"seven.inc\"\n"));
  project.write("tool.c", program_printing("SEVEN"));
  project.write("build.star", R"(
def build(ctx):
    header = ctx.write("tool.h", "#define SEVEN 7\n")
    ctx.run([ctx.tool("print", sources = ["tool.c"], flags = ["-include", header])], stdout = "seven.inc")
)");
  const Result result = project.run();
  EXPECT_EQ(result.out, "7\n") << result.err;
}

}  // namespace
}  // namespace tenon::test
