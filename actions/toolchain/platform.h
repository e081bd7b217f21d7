// The systems that Tenon builds for. A new one is a row.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

enum class Format : uint8_t { Elf, Pe, MachO, Wasm };

struct Platform {
  std::string_view triple;
  std::string_view arch;
  std::string_view os;
  Format format = Format::Elf;
  std::string_view machine;  // as its linker calls it
  std::string_view loader;   // of a program that is linked with glibc
  int glibc = 0;             // the minor version, if the user named one

  // The triple, with that version.
  std::string name() const;
  bool is_host() const { return triple == "x86_64-linux-gnu"; }
  bool runs_here() const { return arch == "x86_64" && os == "linux"; }
  bool is_static() const { return format == Format::Wasm || (format == Format::Elf && loader.empty()); }
  // The manifest's layers that hold for it, in the order that they add up.
  std::vector<std::string> layers() const;

  // As configure's --host takes it.
  std::string gnu_triple() const;
  std::string_view program_ending() const;
  std::string_view shared_ending() const;
};

inline constexpr Platform platforms[] = {
    {"x86_64-linux-gnu", "x86_64", "linux", Format::Elf, "elf_x86_64", "/lib64/ld-linux-x86-64.so.2"},
    {"aarch64-linux-gnu", "aarch64", "linux", Format::Elf, "aarch64linux", "/lib/ld-linux-aarch64.so.1"},
    {"x86_64-linux-musl", "x86_64", "linux", Format::Elf, "elf_x86_64"},
    {"aarch64-linux-musl", "aarch64", "linux", Format::Elf, "aarch64linux"},
    {"x86_64-windows-gnu", "x86_64", "windows", Format::Pe, "i386pep"},
    {"x86_64-macos", "x86_64", "macos", Format::MachO, "x86_64"},
    {"aarch64-macos", "aarch64", "macos", Format::MachO, "arm64"},
    {"wasm32-wasi", "wasm32", "wasi", Format::Wasm},
};

inline constexpr const Platform& host_platform = platforms[0];

// The versions of glibc that zig 0.15 has stubs for, and the one that a build takes unasked.
inline constexpr int oldest_glibc = 17;
inline constexpr int newest_glibc = 42;
inline constexpr int fixed_glibc = 31;

// Throws CLI0001, which lists the known ones.
Platform parse_target(std::string_view name);

}  // namespace actions
