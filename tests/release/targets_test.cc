// The bundled compiler for 32-bit Arm, RISC-V, Windows on Arm, bare metal and Apple's frameworks.
#include "audit/audited.h"
#include "link/tools.h"
#include "support/machine.h"

namespace tenon::test {
namespace {

class GlibcTarget : public testing::TestWithParam<std::string> {};

TEST_P(GlibcTarget, AProgramWithASharedLibraryRunsAndIsAudited) {
  Project project;
  project.use_toolchain("zig");
  project.manifest(
      "[lib.half]\nsources = ['half.c']\nshared = true\n[bin.app]\nsources = ['a.c']\nuses = ['half']\n");
  project.write("half.c", "double half(long long n) { return n / 2.0; }\n");
  project.write("a.c", program_printing("(int)half(9000000000LL / 100000000)", "double half(long long);"));
  EXPECT_EQ(printed(project.run({"--target", GetParam()})), "45\n");
  EXPECT_TRUE(contains(printed(project.tenon({"audit", "app", "--symbol", "main", "--target", GetParam()})),
                       "is defined in a.c"));
  EXPECT_TRUE(contains(printed(project.tenon({"audit", "app", "--symbol", "half", "--target", GetParam()})),
                       "libhalf.so"));
}

INSTANTIATE_TEST_SUITE_P(, GlibcTarget, testing::Values("arm-linux-gnueabihf", "riscv64-linux-gnu"),
                         target_name);

void write_throwing_program(Project& project) {
  project.use_toolchain("zig");
  project.command().patience = std::chrono::minutes{20};
  project.manifest("[bin.app]\nsources = ['a.cc']\n");
  project.write("a.cc",
                "#include <iostream>\n#include <thread>\nint main() { std::thread([] { try { throw 2.5; } "
                "catch (double d) { std::cout << d; } }).join(); }\n");
}

class CxxTarget : public testing::TestWithParam<std::string> {};

TEST_P(CxxTarget, ThrowsInAThread) {
  Project project;
  write_throwing_program(project);
  EXPECT_EQ(printed(project.run({"--target", GetParam()})), "2.5");
}

INSTANTIATE_TEST_SUITE_P(, CxxTarget,
                         testing::Values("arm-linux-gnueabihf", "arm-linux-musleabihf", "riscv64-linux-gnu",
                                         "riscv64-linux-musl"),
                         target_name);

TEST(WindowsOnArm, LinksWithWindowsOwnLibraries) {
  Project project;
  write_throwing_program(project);
  project.extend_manifest("libs = ['ws2_32']\n");
  project.write(
      "a.cc", "#include <winsock2.h>\n#include <iostream>\nint main() { std::cout << WSAGetLastError(); }\n");
  must(project.build({"--target", "aarch64-windows-gnu"}));
  const std::string headers = objdump(project, {"-p"}, output_for(project, "aarch64-windows-gnu", "app.exe"));
  EXPECT_TRUE(contains(headers, "coff-arm64"));
  EXPECT_TRUE(contains(headers, "WS2_32.dll"));
}

class Firmware : public testing::TestWithParam<std::string> {};

TEST_P(Firmware, BootsAndItsAuditAddsUpToTheImage) {
  need_program("qemu-system-arm");
  need_program("arm-none-eabi-gcc");
  Project project{Example{"firmware"}};
  project.use_toolchain("zig");
  const auto tenon = [&](Words words) {
    words.insert(words.end(), {"--toolchain", GetParam(), "--release"});
    return project.tenon(words);
  };
  must(tenon({"test"}));
  EXPECT_TRUE(contains(tenon({"run"}).text(), "crc cbf43926"));

  const Record audit = document_of(project, {"audit", "firmware.bin", "--release"});
  size_t bytes = 0;
  for (const Record& object : items(audit, "objects")) bytes += std::stoul(object["bytes"]);
  for (const Record& section : items(audit, "sections"))
    bytes += std::stoul(section["linker"]) + std::stoul(section["padding"]);
  EXPECT_EQ(bytes, project.read("out/release/thumbv7em-none-eabi/firmware.bin").size());
  EXPECT_GT(std::stoul(object_of(audit, "crc.c")["bytes"]), 0);
  EXPECT_TRUE(
      contains(printed(tenon({"audit", "firmware.bin", "--symbol", "crc_of"})), "is defined in src/crc.c"));

  project.write("tests/boots.c", "int main(void) { return 1; }\n");
  EXPECT_TRUE(failed_with(tenon({"test"}), "TST0001"));
}

INSTANTIATE_TEST_SUITE_P(, Firmware, testing::Values("bundled", "gcc"), parameter_name);

TEST(FirmwareImage, AnotherFileInItLeavesAbsenceOpen) {
  Project project{Example{"firmware"}};
  project.use_toolchain("zig");
  const auto status_of_question = [&] {
    must(project.build({"--toolchain", "bundled"}));
    return project.tenon({"audit", "firmware.bin", "--toolchain", "bundled", "--symbol", "decrypt"}).status;
  };
  EXPECT_EQ(status_of_question(), 1);
  project.write("loader.bin", "code");
  project.write("build.star", R"(def build(ctx):
    command = [ctx.host_tool("cat"), "loader.bin", ctx.program("firmware")]
    ctx.run(command, stdout = "firmware.bin", publish = True)
)");
  EXPECT_EQ(status_of_question(), 3);
}

TEST(BareMetal, RiscVBootsWithCxxAndMathematics) {
  need_program("qemu-system-riscv32");
  Project project;
  project.use_toolchain("zig");
  project.manifest(
      "[toolchain.virt]\ntarget = 'riscv32imc-unknown-none-elf'\nlinkFlags = ['-Tvirt.ld']\n"
      "runner = ['qemu-system-riscv32', '-M', 'virt', '-nographic', '-bios', 'none', '-kernel']\n"
      "[test.boot]\nsources = ['boot.cc']\ntimeout = 30\n[test.boot.none]\ndefines = ['SIDE=3']\n");
  project.write("virt.ld",
                "SECTIONS { . = 0x80000000; .text : { *(.start) *(.text*) } .rodata : { *(.*rodata*) } "
                ".data : { *(.*data* .*bss*) } . += 0x8000; . = ALIGN(16); top = .; }\n");
  project.write("boot.cc", R"(#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstdlib>
#include <cstring>
asm(".section .start, \"ax\"\n.globl _start\n_start: la sp, top\ncall run\n.text");
struct Shape { virtual ~Shape() = default; virtual float side() = 0; };
struct Square : Shape { float side() override { return SIDE; } };
extern "C" void run() {
  static Square square;
  Shape* volatile shape = &square;
  const char* volatile text = "12345";
  int numbers[] = {static_cast<int>(std::strtol(text, nullptr, 10)), 2, static_cast<int>(std::strtod(text + 4, nullptr))};
  std::sort(numbers, numbers + 3);
  assert(numbers[1] == 5);
  const bool is_right = std::hypot(shape->side(), 4.0F) == std::strlen(text);
  *reinterpret_cast<volatile int*>(0x100000) = is_right ? 0x5555 : 0x13333;
}
)");
  must(project.tenon({"test", "--toolchain", "virt"}));
}

TEST(BareMetal, AProgramWithNeitherAScriptNorAnEntryIsRefused) {
  Project project;
  project.use_toolchain("zig");
  project.write("main.c", "int main(void) { return 0; }\n");
  const Result result = project.build({"--target", "thumbv7em-none-eabi"});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.err, "entry symbol"));
}

TEST(Frameworks, LinkAgainstAnSdkThatTheUserNames) {
  Project project;
  project.use_toolchain("zig");
  const std::string framework = "../Stub.sdk/System/Library/Frameworks/Toy.framework/";
  project.write(framework + "Headers/Toy.h", "int ToyCount(void);\n");
  project.write(framework + "Toy.tbd",
                "--- !tapi-tbd\ntbd-version: 4\ntargets: [ arm64-macos ]\n"
                "install-name: /System/Library/Frameworks/Toy.framework/Toy\n"
                "exports:\n  - targets: [ arm64-macos ]\n    symbols: [ _ToyCount ]\n...\n");
  project.write("main.c", program_printing("ToyCount()", "#include <Toy/Toy.h>"));
  project.extend_manifest("[bin.app.macos]\nframeworks = ['Toy']\n");
  EXPECT_TRUE(refused(project.build({"--target", arm_macos}), "BLD0004"));

  project.set_env("SDKROOT", project.path("../Stub.sdk"));
  must(project.build({"--target", arm_macos}));
  EXPECT_TRUE(contains(objdump(project, {"--macho", "--dylibs-used"}, output_for(project, arm_macos, "app")),
                       "Toy.framework/Toy"));

  project.command().env.erase("SDKROOT");
  project.extend_manifest("[toolchain.mac]\ntarget = 'aarch64-macos'\nsysroot = '../Stub.sdk'\n");
  must(project.tenon({"build", "--toolchain", "mac"}));
}

}  // namespace
}  // namespace tenon::test
