// Headers of trees and fetched packages draw no warnings, and keep their places in the search.

#include <gtest/gtest.h>

#include <string>

#include "support/archive.h"
#include "support/project.h"

namespace tenon::test {
namespace {

const std::string noisy = "static inline int noisy(int spare) { return 7; }\n";
const std::string strict = "\n[profile.debug]\nflags = ['-Wextra', '-Wall']\ndenyWarnings = true\n";

class SystemHeader : public testing::TestWithParam<std::string> {
 protected:
  SystemHeader() {
    project_.use_toolchain(GetParam());
    project_.write("main.c", program_printing("noisy(0)", "#include <sub/noisy.h>"));
  }

  Result run_with_tree(const std::string& keys) {
    project_.manifest("[native.vendor]\ntree = { path = '../tree' }\n[bin.app]\nsources = ['main.c']\n" +
                      keys + strict);
    return project_.run();
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, SystemHeader, testing::Values("host", "zig"), parameter_name);

TEST_P(SystemHeader, OfATreeDrawsNoWarning) {
  project_.write("../tree/sub/noisy.h", noisy);
  for (const std::string keys : {"flags = ['-I', '@tree']", "include = ['@tree']"}) {
    const Result result = run_with_tree(keys);
    EXPECT_EQ(result.out, "7\n") << result.err;
    EXPECT_TRUE(lacks(result.err, "spare"));
  }
  EXPECT_TRUE(contains(project_.read("compile_commands.json"),
                       "\"-isystem\",\"" + project_.path("../tree").string() + "\""));
}

TEST_P(SystemHeader, OfAFetchedPackageDrawsNoWarningButOfALocalOneDoes) {
  const std::string manifest = "[package]\nname = 'lib'\n[native]\ninclude = ['include']\n";
  const Path archive = project_.path("../lib.tar.gz");
  write_archive(archive, {{"lib/tenon.toml", manifest}, {"lib/include/sub/noisy.h", noisy}});
  const std::string program = "[bin.app]\nsources = ['main.c']" + strict + "[dependencies]\n";
  project_.manifest(program + "lib = { url = 'file://" + archive.string() +
                    "', hash = 'sha256:" + sha256_of(archive) + "' }");
  EXPECT_EQ(project_.run().out, "7\n");
  project_.write("../lib/tenon.toml", manifest);
  project_.write("../lib/include/sub/noisy.h", noisy);
  project_.manifest(program + "lib = { path = '../lib' }");
  EXPECT_TRUE(failed_with(project_.build(), "BLD0001"));
}

TEST_P(SystemHeader, StillWinsOverALaterFolderWhoseOwnWarningsStay) {
  project_.write("../tree/sub/noisy.h", noisy);
  project_.write("own/other.h", "");
  ASSERT_EQ(run_with_tree("include = ['@tree', 'own']").out, "7\n");
  project_.write("own/sub/noisy.h", "#define noisy(x) 1\n");
  const Result result = project_.run();
  EXPECT_EQ(result.out, "7\n") << result.err;
  EXPECT_TRUE(lacks(project_.read("compile_commands.json"), "out/in"));
  EXPECT_EQ(run_with_tree("include = ['@tree']\nflags = ['-Iown']\npch = 'own/other.h'").out, "7\n");
  EXPECT_EQ(run_with_tree("include = ['own', '@tree']").out, "1\n");

  project_.write("own/other.h", "static inline void other(int mine) {}\n");
  project_.write("main.c", program_printing("noisy(0)", "#include <sub/noisy.h>\n#include <other.h>"));
  EXPECT_TRUE(contains(run_with_tree("include = ['@tree', 'own']").err, "mine"));
}

TEST_P(SystemHeader, DataThatALaterFolderHasTooKeepsItsBytes) {
  project_.write("../tree/sub/noisy.h", noisy);
  project_.write("../tree/data.txt", "7");
  project_.write("own/data.txt", "1");
  project_.write("main.c", program_printing("data[0] - '0' + noisy(0)", R"(#include <sub/noisy.h>
extern const char data[];
__asm__(".pushsection .rodata\ndata: .incbin \"data.txt\"\n.popsection");)"));
  EXPECT_EQ(run_with_tree("include = ['@tree', 'own']").out, "14\n");
}

TEST_P(SystemHeader, StillWinsOverTheToolchainsAndReachesTheNext) {
  project_.write("../tree/sub/noisy.h", "#include_next <sub/noisy.h>\n#include <error.h>\n");
  project_.write("../tree/error.h", "#define SEVEN 7\n");
  project_.write("own/sub/noisy.h", "#define noisy(x) SEVEN\n");
  EXPECT_EQ(run_with_tree("include = ['@tree', 'own']").out, "7\n");
  project_.write("../tree/sub/noisy.h", "#include <error.h>\n#define noisy(x) SEVEN\n");
  EXPECT_EQ(run_with_tree("include = ['@tree']").out, "7\n");
}

TEST_P(SystemHeader, ThatARunInstallsFromATreeDrawsNoWarning) {
  project_.write("../tree/sub/noisy.h", noisy);
  project_.write("build.star", R"(
def build(ctx):
    ctx.run([ctx.host_tool("cp"), "-RL", "@tree/sub", "@gen/made"], inputs = ["@tree"], output_dirs = ["made"])
)");
  const Result result = run_with_tree("include = ['@gen/made']");
  EXPECT_EQ(result.out, "7\n") << result.err;
}

}  // namespace
}  // namespace tenon::test
