// The systems that Tenon builds for: those of the bundled toolchain, which are rows, and any that a triple
// names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace actions {

enum class Format : uint8_t { Elf, Pe, MachO, Wasm };

struct Platform {
  std::string triple;  // as the user spells it
  std::string arch;
  std::string os;  // "none" for bare metal
  Format format = Format::Elf;
  // These three are only of the bundled toolchain's.
  std::string_view machine;  // as its linker calls it
  std::string_view loader;   // of a program that is linked with glibc
  std::string_view cpu;      // of bare metal: the least that its runtime needs, as zig calls it

  std::string usual_triple;  // without a vendor, as the rows spell theirs
  int glibc = 0;             // the minor version, if the user named one

  // What builds for it and runs its programs, by the command line and the top manifest.
  std::string toolchain = "zig";
  bool has_own_compiler = false;  // a declared one, or a cross compiler in $CC
  std::vector<std::string> runner;
  std::string sysroot;  // absolute, or in out/

  // The triple, with that version.
  std::string name() const;
  bool is_host() const { return usual_triple == "x86_64-linux-gnu"; }
  bool is_bare_metal() const { return os == "none"; }
  bool runs_here() const { return arch == "x86_64" && os == "linux"; }
  bool is_static() const {
    return format == Format::Wasm || is_bare_metal() ||
           (format == Format::Elf && loader.empty() && !has_own_compiler);
  }
  // The manifest's layers that hold for it, in the order that they add up.
  std::vector<std::string> layers() const;

  // As configure's --host takes it.
  std::string gnu_triple() const;
  std::string_view program_ending() const;
  std::string_view shared_ending() const;
};

const std::vector<Platform>& bundled_platforms();
const Platform& host_platform();

// The versions of glibc that zig 0.15 has stubs for, and the one that a build takes unasked.
inline constexpr int oldest_glibc = 17;
inline constexpr int newest_glibc = 42;
inline constexpr int fixed_glibc = 31;

// In any spelling of gcc's, clang's or Rust's.
std::optional<Platform> parse_triple(std::string_view triple);
// The triple that the name of a cross compiler starts with, as in /usr/bin/arm-none-eabi-gcc.
std::optional<Platform> platform_of_program(std::string_view program);
// The row for the same system, with its version of glibc.
std::optional<Platform> bundled_platform_for(const Platform& platform);

// One of the bundled toolchain's. Throws CLI0001, which lists them.
Platform parse_target(std::string_view name);

}  // namespace actions
