// Toolchains that a manifest declares, with Debian's cross compilers and with one in an archive.
#include "audit/audited.h"
#include "link/tools.h"
#include "remote/servers.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

constexpr const char* program = "[bin.app]\nsources = ['*.c']\n";

class Declared : public testing::Test {
 protected:
  void use(const std::string& keys, const std::string& tables = program) {
    project_.manifest(tables + "[toolchain.cross]\n" + keys + "\n");
  }
  Result tenon(Words words) {
    words.insert(words.begin() + 1, {"--toolchain", "cross"});
    return project_.tenon(words);
  }

  Project project_;
};

TEST_F(Declared, DebiansCrossCompilerNeedsTwoLines) {
  need_program("aarch64-linux-gnu-g++");
  use("cc = 'aarch64-linux-gnu-gcc'",
      "[bin.app]\nsources = ['*.cc']\n[bin.app.aarch64]\ndefines = ['BITS=64']\n[bin.app.x86_64]\ndefines = "
      "['BITS=0']\n"
      "[test.t]\nsources = ['*.cc']\ndefines = ['BITS=1']\n");
  project_.write(
      "a.cc", "#include <iostream>\nint main() { try { throw BITS; } catch (int n) { std::cout << n; } }\n");
  EXPECT_EQ(printed(tenon({"run"})), "64");
  must(tenon({"test"}));
  EXPECT_EQ(document_of(project_, {"audit", "app", "--toolchain", "cross"})["target"], arm_linux);
  EXPECT_TRUE(contains(objdump(project_, {"-f"}, output_for(project_, arm_linux, "app")), "aarch64"));
}

TEST_F(Declared, ACrossCompilerInCcBuildsForItsOwnTriple) {
  project_.set_env("CC", need_program("aarch64-linux-gnu-gcc"));
  EXPECT_EQ(printed(project_.run()), "1\n");
  EXPECT_TRUE(project_.has(output_for(project_, arm_linux, "app")));
}

TEST_F(Declared, ACompilerInCcThatHidesItsTripleIsRefused) {
  project_.set_env("CC", need_program("clang-19").string() + " --target=aarch64-linux-gnu");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "ENV0002", 2));
  EXPECT_TRUE(contains(result.err, "[toolchain.NAME]"));
}

TEST_F(Declared, ClangGetsTheTriple) {
  need_program("aarch64-linux-gnu-gcc");
  use("cc = 'clang-19'\ntarget = 'aarch64-unknown-linux-gnu'",
      "[bin.app]\nsources = ['a.c']\n[bin.app.aarch64-linux-gnu]\ndefines = ['N=4']\n");
  project_.write("a.c", program_printing("N"));
  EXPECT_EQ(printed(tenon({"run"})), "4\n");
  EXPECT_TRUE(project_.has("out/debug/aarch64-unknown-linux-gnu/app"));
}

TEST_F(Declared, MinGwLinksADllAndItsUser) {
  need_program("x86_64-w64-mingw32-g++");
  prepare_to_run(project_, windows);
  use("cc = 'x86_64-w64-mingw32-gcc'",
      "[lib.value]\nsources = ['value.c']\nshared = true\n[bin.app]\nsources = ['a.c']\nuses = ['value']\n");
  project_.write("value.c", "int value(void) { return 6; }\n");
  project_.write("a.c", program_printing("value()", "int value(void);"));
  EXPECT_EQ(printed(tenon({"run"})), "6\n");
}

TEST_F(Declared, ScriptsSeeItsTripleAndTheirToolsRunHere) {
  need_program("aarch64-linux-gnu-gcc");
  project_.use_toolchain("zig");
  use("cc = 'aarch64-linux-gnu-gcc'", "[toolchain]\nuse = 'cross'\n[bin.app]\nsources = ['@gen/a.c']\n");
  project_.write("tool.c", R"(#include <stdio.h>
int main(int, char** words) { printf("#include <stdio.h>\nint main(void) { puts(\"%s\"); }\n", words[1]); })");
  project_.write("build.star",
                 "def build(ctx):\n    tool = ctx.tool('tool', sources = ['tool.c'], flags = ['-w'])\n"
                 "    ctx.run([tool, ctx.target.triple + ' ' + ctx.target.arch], stdout = 'a.c')\n");
  EXPECT_EQ(printed(project_.tenon({"run"})), "aarch64-linux-gnu aarch64\n");
}

TEST_F(Declared, CMakeAndMesonProjectsGetIt) {
  need_program("aarch64-linux-gnu-gcc");
  project_.write("CMakeLists.txt",
                 "cmake_minimum_required(VERSION 3.20)\nproject(app C)\nadd_executable(app "
                 "main.c)\nenable_testing()\nadd_test(NAME app COMMAND app)\n");
  project_.write("meson.build", "project('app', 'c')\ntest('app', executable('app', 'main.c'))\n");
  for (const std::string system : {"cmake", "meson"}) {
    use("cc = 'aarch64-linux-gnu-gcc'", "[" + system + "]\n");
    must(tenon({"test"}));
    EXPECT_TRUE(contains(objdump(project_, {"-f"}, output_for(project_, arm_linux, "app")), "aarch64"));
    project_.clean();
  }
}

TEST_F(Declared, FaultsNameTheirKeys) {
  need_program("aarch64-linux-gnu-gcc");
  for (const auto& [keys, place, words] :
       {std::tuple("cc = 'riscv64-nowhere-linux-gcc'", "cc =", "not there"),
        std::tuple("cc = 'aarch64-linux-gnu-gcc'\ntarget = 'riscv64-linux-gnu'",
                   "target =", "builds for aarch64 linux"),
        std::tuple("cc = 'gcc'\ntarget = 'thumbv7em-none-eabi'", "target =", "builds for x86_64 linux"),
        std::tuple("cc = 'gcc'\nsysroot = '/nonexistent'", "sysroot =", "is no folder")}) {
    use(keys);
    const Result result = tenon({"build"});
    EXPECT_TRUE(refused(result, "ENV0002", 2));
    EXPECT_TRUE(contains(result.err, project_.place_of(place)));
    EXPECT_TRUE(contains(result.err, words));
  }
  for (const char* keys : {"cc = 'gcc'\ntarget = 'x86-64'", "target = 'mips-linux-gnu'", "flags = []",
                           "cc = '@sdk/gcc'", "target = 'aarch64-linux-gnu'\nsysroot = '/usr'"}) {
    use(keys);
    EXPECT_TRUE(refused(tenon({"build"}), "PKG0002"));
  }
  use("cc = 'aarch64-linux-gnu-gcc'");
  EXPECT_TRUE(refused(tenon({"build", "--target", "riscv64-linux-gnu"}), "CLI0001", 2));
  EXPECT_TRUE(contains(project_.tenon({"build", "--toolchain", "cros"}).err, "zig, host, cross"));
}

// Debian's compiler for aarch64, with what C needs of it, as a vendor would pack it.
class Pinned : public Declared {
 protected:
  Pinned() {
    need_program("aarch64-linux-gnu-gcc");
    must(project_.execute({"sh", "-ec", R"(
      mkdir -p ../sdk/bin ../sdk/lib/gcc-cross/aarch64-linux-gnu/12 ../sdk/aarch64-linux-gnu/bin ../sdk/root/usr/lib ../sdk/root/lib
      cd ../sdk
      cp -L /usr/bin/aarch64-linux-gnu-gcc /usr/bin/aarch64-linux-gnu-ar bin/
      for tool in as ld; do cp -L /usr/bin/aarch64-linux-gnu-$tool aarch64-linux-gnu/bin/$tool; done
      for part in cc1 collect2 liblto_plugin.so lto-wrapper include libgcc.a libgcc_eh.a crtbeginT.o crtend.o; do
        cp -RL /usr/lib/gcc-cross/aarch64-linux-gnu/12/$part lib/gcc-cross/aarch64-linux-gnu/12/
      done
      cp -RL /usr/aarch64-linux-gnu/include root/usr/
      rm -r root/usr/include/c++
      cd /usr/aarch64-linux-gnu/lib && cp -L libc.a crt1.o crti.o crtn.o "$OLDPWD/root/usr/lib/" && cd "$OLDPWD/.."
      tar -cf sdk-12.2.tar sdk && rm -r sdk)"}));
    use("cc = '@sdk/bin/aarch64-linux-gnu-gcc'\nsysroot = '@sdk/root'\nflags = ['-static']",
        std::string(program) + "[native.vendor]\nsdk = { path = '../sdk-12.2.tar' }\n");
  }
};

TEST_F(Pinned, ItSeesNothingOfThisMachine) {
  EXPECT_EQ(printed(tenon({"run"})), "1\n");
  must(tenon({"audit", "--deny", "host"}));
  EXPECT_EQ(item_with(document_of(project_, {"audit"}), "origins", "name", "sdk")["version"], "12.2");
}

TEST_F(Pinned, RunsOnAnExecutorWithTheSameResult) {
  const RemoteServer executor("bazel");
  const Report report(tenon({"build", "--json", "--remote-exec", executor.url(), "--remote-upload"}));
  for (const Record& step : report.all("action")) {
    if (step["kind"] == "compile" || step["kind"] == "link") {
      EXPECT_EQ(step["outcome"], "remote-ran");
    }
  }
  const std::string first = project_.read(output_for(project_, arm_linux, "app"));

  project_.clean();
  project_.use_cache(project_.path("../other-cache"));
  EXPECT_EQ(printed(tenon({"run"})), "1\n");
  EXPECT_TRUE(same_bytes(project_.read(output_for(project_, arm_linux, "app")), first));
}

}  // namespace
}  // namespace tenon::test
