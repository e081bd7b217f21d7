// The processors that Tenon knows by name. A new one is a row.
#pragma once

#include <cstdint>
#include <string_view>

namespace actions {

struct Architecture {
  std::string_view name;       // in layers, and in `ctx.target.arch`
  std::string_view spellings;  // what a triple for it starts with
  std::string_view condition;  // that holds in a compiler's preprocessor
  uint16_t elf_machine = 0;
  uint8_t bits = 0;
  std::string_view qemu;
  std::string_view meson_family;
  bool is_big_endian = false;
};

// The first row that fits counts.
inline constexpr Architecture architectures[] = {
    {"x86_64", "x86_64 amd64", "defined __x86_64__", 62, 64, "x86_64", "x86_64"},
    {"x86", "i386 i486 i586 i686", "defined __i386__", 3, 32, "i386", "x86"},
    {"aarch64", "aarch64 arm64", "defined __aarch64__", 183, 64, "aarch64", "aarch64"},
    {"arm", "arm thumb", "defined __arm__", 40, 32, "arm", "arm"},
    {"riscv64", "riscv64", "defined __riscv && __riscv_xlen == 64", 243, 64, "riscv64", "riscv64"},
    {"riscv32", "riscv32", "defined __riscv", 243, 32, "riscv32", "riscv32"},
    {"wasm32", "wasm32", "defined __wasm32__", 0, 32, "", "wasm32"},
    {"powerpc64le", "powerpc64le ppc64le", "defined __powerpc64__ && defined __LITTLE_ENDIAN__", 21, 64,
     "ppc64le", "ppc64"},
    {"powerpc64", "powerpc64 ppc64", "defined __powerpc64__", 21, 64, "ppc64", "ppc64", true},
    {"powerpc", "powerpc ppc", "defined __powerpc__", 20, 32, "ppc", "ppc", true},
    {"s390x", "s390x", "defined __s390x__", 22, 64, "s390x", "s390x", true},
    {"loongarch64", "loongarch64", "defined __loongarch64", 258, 64, "loongarch64", "loongarch64"},
    {"mips64el", "mips64el", "defined __mips64 && defined __MIPSEL__", 8, 64, "mips64el", "mips64"},
    {"mips64", "mips64", "defined __mips64", 8, 64, "mips64", "mips64", true},
    {"mipsel", "mipsel", "defined __MIPSEL__", 8, 32, "mipsel", "mips"},
    {"mips", "mips", "defined __mips__", 8, 32, "mips", "mips", true},
    {"sparc64", "sparc64", "defined __sparc__ && defined __arch64__", 43, 64, "sparc64", "sparc64", true},
    {"m68k", "m68k", "defined __m68k__", 4, 32, "m68k", "m68k", true},
    {"xtensa", "xtensa", "defined __xtensa__", 94, 32, "xtensa", "xtensa"},
    {"avr", "avr", "defined __AVR__", 83, 32, "", "avr"},
    {"msp430", "msp430", "defined __MSP430__", 105, 32, "", "msp430"},
};

// Null for a processor that has no row.
constexpr const Architecture* architecture_named(std::string_view name) {
  for (const Architecture& row : architectures) {
    if (row.name == name) return &row;
  }
  return nullptr;
}

}  // namespace actions
