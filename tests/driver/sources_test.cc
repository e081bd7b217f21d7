// Sources that are not what their endings say, objects, and assembly for NASM.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

class DriverSources : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { project_.use_toolchain(GetParam()); }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, DriverSources, testing::Values("host", "zig"), parameter_name);

TEST_P(DriverSources, FlagMakesACFileCxx) {
  project_.write("main.c", "int main() { try { throw 3; } catch (int n) { return n - 3; } }\n");
  for (const char* keys : {"files = [{ match = 'main.c', flags = ['-x', 'c++'] }]", "cFlags = ['-xc++']"}) {
    project_.manifest("[bin.app]\nsources = ['main.c']\n" + std::string{keys});
    EXPECT_EQ(project_.run().status, 0) << keys;
  }
}

TEST_P(DriverSources, ObjectsAreLinkedAndAudited) {
  const auto make = [&](const std::string& name, const std::string& value) {
    project_.write("../" + name + ".c", "int " + name + "(void) { return " + value + "; }\n");
    must(project_.execute({"cc", "-fPIC", "-c", "../" + name + ".c", "-o", name + ".o"}));
  };
  make("own", "1");
  make("held", "20");
  project_.write("main.c", program_printing("own() + held()", "int own(void), held(void);"));
  project_.manifest("[native]\nsources = ['held.o']\n[bin.app]\nsources = ['main.c', 'own.o']");
  EXPECT_EQ(project_.run().out, "21\n");
  make("held", "30");
  EXPECT_EQ(project_.run().out, "31\n");
  const std::string audit = printed(project_.tenon({"audit", "app", "--json"}));
  for (const char* part : {"own.o", "held.o"}) EXPECT_TRUE(contains(audit, part));
  const Result denied = project_.tenon({"audit", "app", "--deny", "prebuilt"});
  EXPECT_EQ(denied.status, 1);
  EXPECT_TRUE(contains(denied.text(), "own.o"));
  EXPECT_TRUE(contains(denied.text(), "held.o"));
}

TEST_P(DriverSources, NasmGetsIncludesAndDefinitionsAndIsAudited) {
  need_program("nasm");
  project_.write("inc/base.inc", "%define BASE 100\n");
  project_.write("x86/near.inc", "section .note.GNU-stack noalloc noexec nowrite progbits\nsection .text\n");
  project_.write(
      "x86/sum.asm",
      "%include \"base.inc\"\n%include \"near.inc\"\nglobal sum\nsum: mov eax, BASE + TENS + ONES\nret\n");
  project_.write("main.c", program_printing("sum()", "int sum(void);"));
  project_.manifest(R"([bin.app]
sources = ["main.c", "x86/*.asm"]
include = ["inc"]
defines = ["TENS=20"]
flags = ["-Wall"]
nasmFlags = ["-DONES=3"])");
  EXPECT_EQ(project_.run().out, "123\n");
  project_.write("inc/base.inc", "%define BASE 200\n");
  EXPECT_EQ(project_.run().out, "223\n");
  EXPECT_TRUE(contains(printed(project_.tenon({"audit", "app", "--json"})), "inc/base.inc"));
}

TEST(DriverBadSource, IsRefusedWhereTheManifestNamesIt) {
  Project project;
  project.use_toolchain("zig");
  project.set_env("NASM", "absent-nasm");
  for (const char* name : {"a.asm", "a.o", "a.rc"}) project.write(name, "text\n");
  must(project.execute({"cc", "-c", "main.c", "-o", "linux.o"}));
  const std::array<std::string, 4> cases[] = {{"a.asm", x86_linux, "ENV0002", "absent-nasm"},
                                              {"a.asm", arm_linux, "BLD0004", "[bin.app.x86_64]"},
                                              {"a.rc", x86_linux, "BLD0004", "[bin.app.windows]"},
                                              {"a.o", x86_linux, "LNK0004", "is no object file"},
                                              {"linux.o", arm_linux, "LNK0004", "was built for"}};
  for (const auto& [source, target, code, words] : cases) {
    SCOPED_TRACE(words);
    project.manifest("[bin.app]\nsources = ['" + source + "']");
    const Result result = project.build({"--target", target});
    EXPECT_TRUE(refused(result, code, code == "ENV0002" ? 2 : 1));
    EXPECT_TRUE(contains(result.err, words));
    EXPECT_TRUE(contains(result.err, project.place_of("sources")));
  }
}

}  // namespace
}  // namespace tenon::test
