// The options of a compiler's driver on a link line, under the bundled toolchain.

#include "foreign/foreign.h"

namespace tenon::test {
namespace {

class DriverLink : public testing::Test {
 protected:
  void SetUp() override { project_.use_toolchain("zig"); }

  void link_with(const std::string& link_flags, const std::string& flags = {}) {
    project_.manifest("[bin.app]\nsources = ['main.c']\nflags = [" + flags + "]\nlinkFlags = [" + link_flags +
                      "]");
  }

  // An ELF file has its type there, and a position-independent program is of type 3.
  bool is_position_independent() { return read_file(project_.output()).at(16) == 3; }

  Project project_;
};

TEST_F(DriverLink, OptionsForTheCompilerAreAccepted) {
  link_with(
      R"('-g', '-ggdb3', '-Os', '-m64', '-march=x86-64', '-mthreads', '-fPIC', '-fno-rtti', '-Wall', '-w',
    '-fstack-protector-strong', '-std=c11', '-pedantic', '-pipe', '-D', 'A', '-DB', '-I.', '--param', 'a=1', '-pie',
    '-static-libgcc', '-static-libstdc++', '-stdlib=libc++', '-pthread', '-fuse-ld=gold', '-l', 'm')");
  const Result result = project_.run();
  EXPECT_EQ(result.out, "1\n");
  EXPECT_TRUE(lacks(result.err, "warning"));
  EXPECT_TRUE(is_position_independent());
}

TEST_F(DriverLink, OptionsForTheLinkerReachIt) {
  link_with("'-no-pie', '-s', '-z', 'execstack', '-u', 'cos', '-Xlinker', '--defsym', '-Xlinker', 'a=1'");
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_FALSE(is_position_independent());
  EXPECT_TRUE(lacks(read_file(project_.output()), ".symtab"));
  EXPECT_TRUE(contains(objdump(project_, {"-p"}, project_.output()), "flags rwx"));
}

TEST_F(DriverLink, ProgramMayDoWithoutTheStartFilesAndTheCLibrary) {
  project_.write("main.c", "void begin(void) { __asm__(\"syscall\" : : \"a\"(60), \"D\"(7)); }\n");
  project_.write("layout.ld", "ENTRY(begin)\nSECTIONS { . = 0x500000; .text : { *(.text*) } }\n");
  for (const std::string flags : {"'-nostdlib', '-static', '-T', 'layout.ld', '-lgcc'",
                                  "'-nostartfiles', '-nodefaultlibs', '-static-pie', '-e', 'begin'"}) {
    link_with(flags);
    EXPECT_EQ(project_.run().status, 7) << flags;
    EXPECT_TRUE(lacks(read_file(project_.output()), "ld-linux"));
    EXPECT_EQ(is_position_independent(), flags.ends_with("'begin'"));
  }
  project_.write("main.c", "void _exit(int);\nvoid _start(void) { _exit(8); }\n");
  link_with("'-nostartfiles'");
  EXPECT_EQ(project_.run().status, 8);
  link_with("'-nostdlib'");
  EXPECT_TRUE(failed_with(project_.build(), "LNK0001"));
}

TEST_F(DriverLink, SanitizersBringTheirRuntimes) {
  project_.write("main.c", R"(#include <sanitizer/common_interface_defs.h>
#include <stdlib.h>
int main(int count, char** words) {
  int* volatile place = malloc(4);
  free(place);
  return *place + (0x7fffffff + count > 0);
})");
  link_with("'-fsanitize=address'", "'-fsanitize=address'");
  project_.set_env("ASAN_OPTIONS", "symbolize=0");
  EXPECT_TRUE(contains(project_.run().err, "heap-use-after-free"));
  link_with("'-fsanitize=undefined'", "'-fsanitize=undefined'");
  EXPECT_TRUE(contains(project_.run().err, "signed integer overflow"));
}

TEST_F(DriverLink, CountersAndGprofWriteTheirFiles) {
  link_with("'-pg', '--coverage'", "'-pg', '--coverage'");
  project_.set_env("GCOV_PREFIX", project_.path("../counts"));
  EXPECT_EQ(project_.run().out, "1\n");
  EXPECT_TRUE(project_.read("gmon.out").starts_with("gmon"));
  EXPECT_TRUE(project_.has("../counts"));
}

TEST_F(DriverLink, WhatTheToolchainLacksIsRefusedWithTheWayOut) {
  const std::pair<std::string, std::string> refusals[] = {{"-static", "--target x86_64-linux-musl"},
                                                          {"-static-pie", "--toolchain host"},
                                                          {"-m32", "--toolchain host"},
                                                          {"-stdlib=libstdc++", "--toolchain host"},
                                                          {"-specs=nano.specs", "--toolchain host"},
                                                          {"--sysroot=/", "--toolchain host"},
                                                          {"--target=arm-none-eabi", "tenon build --target"},
                                                          {"-fsanitize=memory", "CC=clang"},
                                                          {"-fsanitize=thread,address", "choose one"},
                                                          {"-shared", "shared = true"},
                                                          {"-mwindows", "layer `windows`"},
                                                          {"-z", "next string"}};
  for (const auto& [flag, way_out] : refusals) {
    SCOPED_TRACE(flag);
    link_with("'" + flag + "'");
    const Result result = project_.build();
    EXPECT_TRUE(refused(result, "BLD0004"));
    EXPECT_TRUE(contains(result.err, project_.place_of("linkFlags")));
    EXPECT_TRUE(contains(result.err, way_out));
  }
}

TEST_F(DriverLink, ForeignProjectIsToldWhyItsStaticLinkFails) {
  project_.remove("tenon.toml");
  write_build_file(project_, "cmake", "",
                   "add_executable(app main.c)\ntarget_link_options(app PRIVATE -static)");
  EXPECT_TRUE(contains(project_.build().err, "--target x86_64-linux-musl"));
}

}  // namespace
}  // namespace tenon::test
