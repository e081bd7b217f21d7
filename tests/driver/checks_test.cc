// The `checks` of a [generate] table.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

void write_checks(const Project& project) {
  project.write("config.h.in", R"(#cmakedefine HAVE_EPOLL 1
#cmakedefine01 HAVE_FORK
#cmakedefine HAVE_CLOEXEC
#define SIZEOF_LONG @SIZEOF_LONG@
#define NAME "@NAME@"
)");
  project.manifest(R"([bin.app]
sources = ["main.c"]
privateInclude = ["@gen"]
[generate."config.h"]
from = "config.h.in"
vars = { NAME = "app" }
[generate."config.h".checks]
HAVE_EPOLL = { header = "sys/epoll.h" }
HAVE_FORK = { function = "fork" }
HAVE_CLOEXEC = { symbol = "O_CLOEXEC", headers = ["fcntl.h"] }
SIZEOF_LONG = { sizeOf = "long" })");
}

TEST(DriverChecks, FillATemplateForEachTarget) {
  Project project;
  project.use_toolchain("zig");
  write_checks(project);
  must(project.build({"--target", x86_linux, "--target", windows}));
  EXPECT_EQ(read_file(output_for(project, x86_linux, "gen/app/config.h")),
            "#define HAVE_EPOLL 1\n#define HAVE_FORK 1\n#define HAVE_CLOEXEC\n#define SIZEOF_LONG 8\n#define "
            "NAME \"app\"\n");
  EXPECT_EQ(read_file(output_for(project, windows, "gen/app/config.h")),
            "/* #undef HAVE_EPOLL */\n#define HAVE_FORK 0\n/* #undef HAVE_CLOEXEC */\n#define SIZEOF_LONG "
            "4\n#define NAME \"app\"\n");
}

TEST(DriverChecks, OfADependencyNeedNoTemplateAndNoTrustAndFollowEdits) {
  Project project;
  project.neighbour("lib", R"([native]
include = ["@gen"]
[generate."has.h"]
defines = { PINNED = 500 }
checks.PINNED = { header = "absent.h" }
checks.HAVE_RED = { symbol = "RED", headers = ["own.h"], flags = ["-I."] }
checks.SIZE = { sizeOf = "thing", headers = ["own.h"], flags = ["-I."] })");
  project.write("../lib/own.h", "enum { RED };\ntypedef char thing[20];\n");
  project.write("main.c", program_printing("PINNED + SIZE + HAVE_RED", "#include \"has.h\""));
  project.extend_manifest("[dependencies]\nlib = { path = '../lib' }");
  EXPECT_EQ(project.run().out, "521\n");
  project.write("../lib/own.h", "enum { RED };\ntypedef char thing[30];\n");
  EXPECT_EQ(project.run().out, "531\n");
  EXPECT_EQ(project.build_report().ran(), Words{});
}

TEST(DriverChecks, ShareAPackageWithThoseOfAScript) {
  Project project;
  project.extend_manifest(
      "privateInclude = ['@gen']\n[generate.'a.h'.checks]\nHAVE_STDIO_H = { header = 'stdio.h' }");
  project.write("build.star", R"(load("@tenon//checks.star", "check_header", "check_symbol", "config_header")
def build(ctx):
    config_header(ctx, "b.h", [check_header(ctx, "stdio.h"), check_symbol(ctx, "stdin", ["stdio.h"])])
)");
  project.write("main.c",
                program_printing("HAVE_STDIO_H + HAVE_STDIN", "#include \"a.h\"\n#include \"b.h\""));
  EXPECT_EQ(project.run().out, "2\n");
}

TEST(DriverChecks, BadOneIsRefused) {
  Project project;
  for (const std::string check :
       {"true", "{}", "{ header = 'a.h', function = 'f' }", "{ function = 'f()' }", "{ symbol = 'A' }",
        "{ header = '<a.h>' }", "{ sizeOf = 'int', libs = ['m'] }"}) {
    project.manifest("[generate.'a.h'.checks]\nHAVE_IT = " + check);
    const Result result = project.build();
    EXPECT_TRUE(refused(result, "PKG0002")) << check;
    EXPECT_TRUE(contains(result.err, project.place_of("HAVE_IT")));
  }
}

}  // namespace
}  // namespace tenon::test
