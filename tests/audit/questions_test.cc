// --symbol, --file, --diff and --deny.

#include <gtest/gtest.h>

#include "audited.h"
#include "base/text.h"
#include "link/tools.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

// app -> middle -> base
void write_chain(const Project& project) {
  project.extend_manifest("[dependencies]\nmiddle = { path = '../middle' }");
  project.neighbour("middle",
                    "[dependencies]\nbase = { path = '../base' }\n[native]\nsources = ['middle.c']");
  project.neighbour("base", "[native]\nsources = ['base.cc']\ninclude = ['.']");
  project.write("../middle/middle.c", "#include <base.h>\nint middle = BASE;\n");
  project.write("../base/base.h", "#define BASE 1\n");
  project.write("../base/base.cc", "namespace deep { int twice(int n) { return 2 * n; } }\n");
}

TEST(Symbol, IsFoundByItsCxxNameWithTheDependenciesThatLedToIt) {
  Project project;
  write_chain(project);
  must(project.build());
  for (const char* name : {"twice", "deep::twice", "deep::twice(int)", "_ZN4deep5twiceEi"}) {
    const std::string answer = printed(project.tenon({"audit", "--symbol", name}));
    EXPECT_TRUE(contains(answer, "deep::twice(int) is linked: it is defined in ../base/base.cc"));
    EXPECT_TRUE(contains(answer, "through app -> middle -> base"));
  }
  EXPECT_TRUE(
      contains(printed(project.tenon({"audit", "--symbol", "printf"})), "from libc.so.6 at run time"));
  EXPECT_EQ(project.tenon({"audit", "--symbol", "thrice"}).status, 1);
}

TEST(Symbol, IsFoundInAStrippedProgram) {
  Project project;
  project.extend_manifest("[profile.debug]\nstrip = true");
  must(project.build());
  EXPECT_EQ(document_of(project, {"audit", "--symbol", "main"})["answers/0/object"], "main.c");
}

TEST(File, IsFoundByAnyFormOfItsPathWithTheStepsThatReadIt) {
  Project project;
  write_chain(project);
  project.write("unread.h", "");
  must(project.build());
  for (const std::string& path : Words{"../base/base.h", "base.h", project.path("../base/base.h")}) {
    const Record answer = item_at(document_of(project, {"audit", "--file", path}), "answers", "0");
    EXPECT_EQ(answer["path"], "../base/base.h");
    EXPECT_EQ(answer["chain/1"], "middle");
    EXPECT_EQ(answer["readBy/0"], "compile ../middle/middle.c");
    EXPECT_EQ(answer["readBy/1"], "");
  }
  EXPECT_TRUE(refused(project.tenon({"audit", "--file", "unread.h"}), "AUD0004"));
}

TEST(Diff, NamesTheFilesFlagsObjectsAndLibrariesThatChanged) {
  Project project;
  project.write("old.c", "int old;\n");
  must(project.build());
  project.write("../old.json", printed(project.tenon({"audit", "--json"})));
  EXPECT_TRUE(printed(project.tenon({"audit", "--diff", "../old.json"})).ends_with("has the same bytes\n"));

  project.remove("old.c");
  project.write("value.h", "#define VALUE 2\n");
  project.write("new.c", "double cos(double);\ndouble wave(double x) { return cos(x); }\n");
  project.extend_manifest("defines = ['NEW']\nlibs = ['m']");
  must(project.build());
  const std::string text = printed(project.tenon({"audit", "--diff", "../old.json"}));
  for (const char* line : {"changed file    value.h", "removed file    old.c", "added   object  app: new.c",
                           "changed command compile main.c: gained -DNEW", "added   need    libm.so.6"}) {
    EXPECT_TRUE(contains(text, line));
  }
  EXPECT_TRUE(lacks(text, "stdio.h"));
  EXPECT_EQ(document_of(project, {"audit", "--diff", "../old.json"})["same"], "false");
}

// The file is never to be written again: users keep such files.
TEST(Diff, ReadsTheFirstVersionOfTheFormatHoweverItWasSaved) {
  Project project;
  must(project.build());
  const std::string stored = read_file(checkout() / "testdata/audit-1.json");
  for (const std::string& saved : {stored, "\xEF\xBB\xBF" + base::replace_all(stored, "\n", "\r\n")}) {
    project.write("../old.json", saved);
    const std::string text = printed(project.tenon({"audit", "--diff", "../old.json"}));
    EXPECT_TRUE(contains(text, "removed object  app: libold.a(kept.o): 43 bytes"));
    EXPECT_TRUE(contains(line_with(text, "removed origin  app @fast"), "patched by fix.patch"));
  }
}

TEST(Diff, RefusesWhatIsNoAuditOrIsFromANewerTenon) {
  Project project;
  must(project.build());
  const std::string audit = printed(project.tenon({"audit", "--json"}));
  for (const std::string& text :
       {std::string(), audit.substr(0, audit.size() / 2),
        printed(project.tenon({"audit", "--format", "spdx"})),
        base::replace_all(audit, R"("origin":0)", R"("origin":99)"), std::string(1'000'000, '['),
        base::replace_all(audit, R"("version":2,)", R"("version":3,)")}) {
    project.write("../old.json", text);
    EXPECT_TRUE(refused(project.tenon({"audit", "--diff", "../old.json"}), "AUD0005", 2));
  }
}

TEST(Deny, HostFailsForTheMachinesHeadersThoughZigCompiledThem) {
  Project project;
  project.use_toolchain("zig");
  must(project.build());
  must(project.tenon({"audit", "--deny", "host"}));

  project.extend_manifest("libs = ['z']");
  project.write("main.c", program_printing("ZLIB_VER_MAJOR", "#include <zlib.h>"));
  must(project.build());
  const Result result = project.tenon({"audit", "--deny", "host", "--json"});
  EXPECT_TRUE(refused(result, "AUD0003"));
  EXPECT_TRUE(contains(result.err, "/usr/include/zlib.h, read for 'main.c'"));
  EXPECT_EQ(parse_records("[" + result.out + "]").at(0)["name"], "app");
}

TEST(Deny, PrebuiltFailsOnlyOnceTheLinkTakesSome) {
  Project project;
  make_archive(project, "libold.a", {"int kept(void) { return 4; }"});
  project.extend_manifest("archives = ['libold.a']");
  must(project.build());
  must(project.tenon({"audit", "--deny", "prebuilt"}));

  project.write("main.c", program_printing("kept()", "int kept(void);"));
  must(project.build());
  const Result result = project.tenon({"audit", "--deny", "prebuilt"});
  EXPECT_TRUE(refused(result, "AUD0003"));
  EXPECT_TRUE(contains(result.err, "libold.a("));
}

// Builds a program that calls `kept` of old.c, which `make` compiles beforehand.
void build_on(Project& project, const std::string& make, const std::string& tables, const Words& words = {}) {
  project.write("old.c", "int kept(void) { return 4; }\n");
  project.write("main.c", program_printing("kept()", "int kept(void);"));
  must(project.execute({"sh", "-ec", make, need_zig() / "bin/zig"}));
  project.manifest("[bin.app]\nsources = ['main.c']\n" + tables);
  must(project.build(words));
}

testing::AssertionResult denies(Project& project, const std::string& kind, const std::string& file,
                                const std::string& target = x86_linux) {
  const Result result = project.tenon({"audit", "app", "--deny", kind, "--target", target});
  const testing::AssertionResult failed = refused(result, "AUD0003");
  return failed ? contains(result.err, file) : failed;
}

TEST(Deny, PrebuiltFailsForASharedLibraryWhateverItIsCalledAndWhenItIsGone) {
  for (const std::string name : {"", "-Wl,-soname,libold.so.1", "-Wl,-soname,libother.so"}) {
    Project project;
    build_on(project, "mkdir lib; cc -shared -fPIC old.c -o lib/libold.so " + name,
             "linkFlags = ['lib/libold.so']");
    EXPECT_TRUE(denies(project, "prebuilt", "lib/libold.so, which it was linked against")) << name;
    project.remove("lib/libold.so");
    EXPECT_TRUE(denies(project, "prebuilt", "lib/libold.so")) << name;
  }
}

TEST(Deny, PrebuiltFailsForADll) {
  Project project;
  project.use_toolchain("zig");
  build_on(project,
           "$0 clang -target x86_64-windows-gnu -c old.c; "
           "${0%/*}/ld.lld -m i386pep --shared -e kept --export-all-symbols old.o -o old.dll --out-implib "
           "libold.dll.a",
           "dylibs = ['old.dll']", {"--target", windows});
  EXPECT_TRUE(denies(project, "prebuilt", "old.dll", windows));
}

TEST(Deny, PrebuiltFailsForBitcodeThatIsGone) {
  Project project;
  project.use_toolchain("zig");
  build_on(project, "$0 clang -flto -fPIC -c old.c; $0 ar rcs libold.a old.o", "archives = ['libold.a']");
  EXPECT_TRUE(denies(project, "prebuilt", "libold.a"));
  project.remove("libold.a");
  EXPECT_TRUE(denies(project, "prebuilt", "libold.a"));
}

TEST(Deny, PrebuiltFailsForWhatAGeneratorUnpacksButNotForWhatItCompiles) {
  for (const std::string script :
       {"gzip -dc old.gz >$0", "cc -fPIC -c old.c -o $TMPDIR/old.o && ar rcs $0 $TMPDIR/old.o"}) {
    Project project;
    project.write(
        "build.star",
        "def build(ctx):\n    ctx.run([ctx.host_tool('sh'), '-c', '" + script +
            "', '@gen/libold.a'], outputs = ['libold.a'])\n    ctx.link_archive('@gen/libold.a')\n");
    build_on(project, "cc -fPIC -c old.c; ar rcs old old.o; gzip old", "");
    EXPECT_EQ(project.tenon({"audit", "app", "--deny", "prebuilt"}).status,
              script.starts_with("gzip") ? 1 : 0);
  }
}

TEST(Deny, HostFailsForALibraryThatAGeneratorCopies) {
  Project project;
  project.use_toolchain("zig");
  project.write("build.star", R"(def build(ctx):
    library = "/usr/lib/x86_64-linux-gnu/libz.so.1"
    ctx.run([ctx.host_tool("cp"), library, "@gen/libz.so.1"], outputs = ["libz.so.1"])
    ctx.native(dylibs = ["@gen/libz.so.1"])
)");
  project.write("main.c", program_printing("*zlibVersion()", "const char* zlibVersion(void);"));
  must(project.build());
  EXPECT_TRUE(denies(project, "host", "/usr/lib/x86_64-linux-gnu/libz.so"));
  EXPECT_TRUE(denies(project, "prebuilt", "libz.so.1"));
}

}  // namespace
}  // namespace tenon::test
