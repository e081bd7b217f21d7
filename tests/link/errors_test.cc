// A failed link is told in the user's terms: a source line, a package, a key of the manifest.

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <utility>

#include "link/tools.h"
#include "support/machine.h"
#include "support/project.h"

namespace tenon::test {
namespace {

constexpr const char* answer_source = "int answer(void) { return 42; }\n";
constexpr const char* answer_caller = "int answer(void);\nint main(void) {\n  return answer();\n}\n";

// A neighbour that declares `answer` in a header of its name, and defines it.
void write_answering_package(const Project& project, const std::string& name) {
  project.neighbour(name, "[native]\nsources = ['*.c']\ninclude = ['.']");
  project.write("../" + name + "/" + name + ".h", "int answer(void);\n");
  project.write("../" + name + "/" + name + "_impl.c", answer_source);
}

class LinkError : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project_.use_toolchain(GetParam());
    project_.write("main.c", answer_caller);
  }

  Project project_;
};

INSTANTIATE_TEST_SUITE_P(Each, LinkError, testing::Values("host", "zig"), parameter_name);

TEST_P(LinkError, UndefinedSymbolIsShownWhereItIsUsed) {
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(line_with(result.err, "LNK0001"), "answer"));
  EXPECT_TRUE(contains(result.err, "return answer();"));

  const Record error = project_.build_report({}, 1).only("diagnostic");
  EXPECT_EQ(error["span/file"], "main.c");
  EXPECT_EQ(error["span/line"], "3");
  EXPECT_EQ(error["span/column"], "10");
}

TEST_P(LinkError, UseIsFoundWithoutDebugInformation) {
  project_.extend_manifest("[profile.release]\ndebugInfo = false");
  const Record error = project_.build_report({"--release"}, 1).only("diagnostic");
  EXPECT_EQ(error["code"], "LNK0001");
  EXPECT_EQ(error["span/file"], "main.c");
}

TEST_P(LinkError, UseInADependencyIsShownWhereTheUserKeepsIt) {
  write_answering_package(project_, "dep");
  project_.write("../dep/dep_impl.c", "extern int absent;\nint answer(void) { return absent; }\n");
  project_.extend_manifest("[dependencies]\ndep = { path = '../dep' }");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, "../dep/dep_impl.c:2:"));
}

TEST_P(LinkError, EachUndefinedSymbolIsNamed) {
  project_.write("main.c", "int first(void), second(void);\nint main(void) { return first() + second(); }\n");
  std::string messages;
  for (const Record& error : project_.build_report({}, 1).all("diagnostic")) {
    messages += error["message"];
  }
  EXPECT_TRUE(contains(messages, "first"));
  EXPECT_TRUE(contains(messages, "second"));
}

TEST_P(LinkError, CxxNameIsDemangled) {
  project_.manifest("[bin.app]\nsources = ['main.cc']");
  project_.write("main.cc",
                 "namespace geo { int area(int, double); }\nint main() { return geo::area(1, 2); }\n");
  const Result result = project_.build();
  EXPECT_TRUE(contains(line_with(result.err, "LNK0001"), "geo::area(int, double)"));
  EXPECT_TRUE(contains(result.err, "main.cc:2:"));
  EXPECT_TRUE(lacks(result.err, "_ZN3geo"));
  EXPECT_TRUE(lacks(result.err, "extern \"C\""));
}

TEST_P(LinkError, MissingExternCIsNamedInBothDirections) {
  project_.manifest("[bin.app]\nsources = ['user.cc', 'answer.c']");
  project_.write("user.cc", "int answer();\nint main() { return answer(); }\n");
  project_.write("answer.c", answer_source);
  const Result from_cxx = project_.build();
  EXPECT_TRUE(refused(from_cxx, "LNK0001"));
  EXPECT_TRUE(contains(from_cxx.err, "extern \"C\""));

  project_.manifest("[bin.app]\nsources = ['main.c', 'answer.cc']");
  project_.write("answer.cc", answer_source);
  const Result from_c = project_.build();
  EXPECT_TRUE(refused(from_c, "LNK0001"));
  EXPECT_TRUE(contains(from_c.err, "extern \"C\""));
}

TEST_P(LinkError, DevDependencyThatHasTheSymbolIsNamed) {
  write_answering_package(project_, "oracle");
  project_.extend_manifest("[dev-dependencies]\noracle = { path = '../oracle' }");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, "oracle"));
  EXPECT_TRUE(contains(result.err, "[dependencies]"));
}

TEST_P(LinkError, LibraryOfThisMachineThatDefinesTheSymbolIsNamed) {
  need(std::filesystem::exists("/usr/include/zlib.h"), "zlib's development files");
  project_.write("main.c", "char* zlibVersion(void);\nint main(void) { return !zlibVersion(); }\n");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, "\"z\""));
  project_.extend_manifest("libs = [\"z\"]");
  EXPECT_EQ(project_.run().status, 0);
}

TEST_P(LinkError, ProgramWithoutMainIsToldSo) {
  project_.write("main.c", answer_source);
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(line_with(result.err, "LNK0001"), "main"));
}

TEST_P(LinkError, DoubleDefinitionNamesBothPackagesAndFiles) {
  write_answering_package(project_, "left");
  write_answering_package(project_, "right");
  project_.extend_manifest("[dependencies]\nleft = { path = '../left' }\nright = { path = '../right' }");
  const Result result = project_.build();
  EXPECT_TRUE(refused(result, "LNK0003"));
  for (const char* part : {"answer", "left", "right"}) {
    EXPECT_TRUE(contains(line_with(result.err, "LNK0003"), part));
  }
  EXPECT_TRUE(contains(result.err, "left_impl.c"));
  EXPECT_TRUE(contains(result.err, "right_impl.c"));
}

TEST_P(LinkError, MainOfADevDependencyServesOneTestAndClashesWithAnothers) {
  project_.neighbour("kit", "[native]\nsources = ['kit_main.c']");
  project_.write("../kit/kit_main.c", "int main(void) { return 0; }\n");
  project_.manifest(R"([dev-dependencies]
kit = { path = "../kit" }
[test.bare]
sources = ["bare.c"]
[test.own]
sources = ["own_main.c"])");
  project_.write("bare.c", answer_source);
  project_.write("own_main.c", "int main(void) { return 0; }\n");
  EXPECT_EQ(project_.test_report({"bare"}).tests(), Words{"bare passed"});
  const Result result = project_.test({"own"});
  EXPECT_TRUE(refused(result, "LNK0003"));
  EXPECT_TRUE(contains(result.err, "kit_main.c"));
  EXPECT_TRUE(contains(result.err, "own_main.c"));
}

TEST_P(LinkError, ArchiveForAnotherTargetIsNamedAsThat) {
  project_.extend_manifest("archives = ['libx.a']");
  for (const auto& [target, word] : {std::pair{"aarch64-linux-gnu", "aarch64"},
                                     {"x86_64-windows-gnu", "indows"},
                                     {"x86_64-apple-macos", "mac"},
                                     {"wasm32-wasi", "wasm"}}) {
    SCOPED_TRACE(target);
    make_foreign_archive(project_, "libx.a", target, "x.c", answer_source);
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "LNK0004"));
    EXPECT_TRUE(contains(result.err, word));
    EXPECT_TRUE(contains(result.err, project_.place_of("libx.a")));
  }
}

TEST_P(LinkError, FileThatIsNoLibraryIsNamed) {
  project_.extend_manifest("archives = ['libx.a']");
  project_.write("libx.a", "<html>Not found</html>\n");
  const Result result = project_.build();
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "libx.a"));
}

TEST_P(LinkError, AnythingElseComesInTheLinkersWords) {
  project_.write("answer.c", answer_source);
  project_.extend_manifest("linkFlags = ['-Wl,--no-such-option']");
  const Result result = project_.build();
  EXPECT_TRUE(failed_with(result, "BLD0001"));
  EXPECT_TRUE(contains(result.err, "--no-such-option"));
}

class CrossLinkError : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    project_.use_toolchain("zig");
    project_.write("main.c", answer_caller);
  }

  Project project_;
};

// One target for each of LLD's other linkers, which word their errors differently.
INSTANTIATE_TEST_SUITE_P(Each, CrossLinkError, testing::Values(windows, arm_macos, wasi), target_name);

TEST_P(CrossLinkError, UndefinedSymbolIsShownWhereItIsUsed) {
  const Record error = project_.build_report({"--target", GetParam()}, 1).only("diagnostic");
  EXPECT_EQ(error["code"], "LNK0001");
  EXPECT_TRUE(contains(error["message"], "answer"));
  EXPECT_TRUE(lacks(error["message"], "_answer"));
  EXPECT_EQ(error["span/file"], "main.c");
}

TEST_P(CrossLinkError, DoubleDefinitionNamesBothFiles) {
  write_answering_package(project_, "dep");
  project_.write("own_impl.c", answer_source);
  project_.extend_manifest("[dependencies]\ndep = { path = '../dep' }");
  const Result result = project_.build({"--target", GetParam()});
  EXPECT_TRUE(refused(result, "LNK0003"));
  EXPECT_TRUE(contains(result.err, "dep_impl.c"));
  EXPECT_TRUE(contains(result.err, "own_impl.c"));
}

TEST_P(CrossLinkError, ArchiveOfThisMachineIsNamedAsThat) {
  make_archive(project_, "libx.a", {answer_source});
  project_.extend_manifest("archives = ['libx.a']");
  const Result result = project_.build({"--target", GetParam()});
  EXPECT_TRUE(refused(result, "LNK0004"));
  EXPECT_TRUE(contains(result.err, project_.place_of("libx.a")));
}

TEST(WindowsLinkError, LibraryOfWindowsThatDefinesTheSymbolIsNamed) {
  Project project;
  project.use_toolchain("zig");
  project.write("main.c", program_printing("WSACleanup()", "#include <winsock2.h>"));
  const Result result = project.build({"--target", windows});
  EXPECT_TRUE(refused(result, "LNK0001"));
  EXPECT_TRUE(contains(result.err, "ws2_32"));
}

TEST(Abi, SharedLibraryForAnotherProcessorIsNamedAsThat) {
  Project project;
  project.use_toolchain("zig");
  make_shared_library(project, "libx.so", "libx.so", answer_source);
  project.extend_manifest("[native.linux]\ndylibs = ['libx.so']");
  const Result result = project.build({"--target", arm_linux});
  EXPECT_TRUE(refused(result, "LNK0004"));
  EXPECT_TRUE(contains(result.err, "x86_64"));
}

TEST(Abi, ArchiveFromMsvcIsNamedAsThat) {
  Project project;
  project.use_toolchain("zig");
  make_foreign_archive(project, "x.lib", "x86_64-pc-windows-msvc", "x.cc", R"(
#pragma comment(lib, "libcmt")
extern "C" int answer() { return *new int{42}; }
)");
  project.write("main.c", answer_caller);
  project.extend_manifest("archives = ['x.lib']");
  const Result result = project.build({"--target", windows});
  EXPECT_TRUE(refused(result, "LNK0004"));
  EXPECT_TRUE(contains(result.err, "MSVC"));
}

TEST(Abi, ArchiveThatNeedsLibstdcxxIsSentToTheHostToolchain) {
  Project project;
  project.write("../x.cc",
                "#include <string>\nextern \"C\" int answer() { return std::string(42, 'x').size(); }\n");
  must(project.execute({"c++", "-fPIC", "-c", "../x.cc", "-o", "../x.o"}));
  must(project.execute({"ar", "qcsD", "libx.a", "../x.o"}));
  project.manifest("[bin.app]\nsources = ['main.cc']\narchives = ['libx.a']");
  project.write("main.cc", "extern \"C\" int answer();\nint main() { return answer(); }\n");
  EXPECT_EQ(project.run().status, 42);

  project.use_toolchain("zig");
  const Result result = project.build();
  EXPECT_TRUE(refused(result, "LNK0004"));
  EXPECT_TRUE(contains(result.err, "libstdc++"));
  EXPECT_TRUE(contains(result.err, "host"));
}

}  // namespace
}  // namespace tenon::test
