#include "actions/toolchain/platform.h"

#include <fmt/core.h>

#include <algorithm>

#include "actions/toolchain/architecture.h"
#include "base/diagnostic.h"
#include "base/path.h"
#include "base/text.h"

namespace actions {
namespace {

using Words = std::vector<std::string>;

struct Row {
  std::string_view triple;
  std::string_view machine;
  std::string_view loader;
  std::string_view cpu;
};

constexpr Row rows[] = {
    {"x86_64-linux-gnu", "elf_x86_64", "/lib64/ld-linux-x86-64.so.2"},
    {"aarch64-linux-gnu", "aarch64linux", "/lib/ld-linux-aarch64.so.1"},
    {"arm-linux-gnueabihf", "armelf_linux_eabi", "/lib/ld-linux-armhf.so.3"},
    {"riscv64-linux-gnu", "elf64lriscv", "/lib/ld-linux-riscv64-lp64d.so.1"},
    {"x86_64-linux-musl", "elf_x86_64"},
    {"aarch64-linux-musl", "aarch64linux"},
    {"arm-linux-musleabihf", "armelf_linux_eabi"},
    {"riscv64-linux-musl", "elf64lriscv"},
    {"x86_64-windows-gnu", "i386pep"},
    {"aarch64-windows-gnu", "arm64pe"},
    {"x86_64-macos", "x86_64"},
    {"aarch64-macos", "arm64"},
    {"wasm32-wasi"},
    {"thumbv6m-none-eabi", "armelf", "", "cortex_m0"},
    {"thumbv7m-none-eabi", "armelf", "", "cortex_m3"},
    {"thumbv7em-none-eabi", "armelf", "", "cortex_m4"},
    {"thumbv7em-none-eabihf", "armelf", "", "cortex_m4+vfp4d16sp"},
    {"thumbv8m.base-none-eabi", "armelf", "", "cortex_m23"},
    {"thumbv8m.main-none-eabi", "armelf", "", "cortex_m33-dsp-fp_armv8d16sp-vfp4d16sp-vfp3d16sp-vfp2sp"},
    {"thumbv8m.main-none-eabihf", "armelf", "", "cortex_m33-dsp+fp_armv8d16sp"},
    {"riscv32-none-elf", "elf32lriscv", "", "generic_rv32"},
    {"riscv64-none-elf", "elf64lriscv", "", "generic_rv64"},
};

// glibc came to RISC-V with this version.
constexpr int oldest_riscv_glibc = 27;

struct System {
  std::string_view name;
  std::string_view spellings;  // what a part of a triple starts with
  Format format = Format::Elf;
};

constexpr System systems[] = {{"linux", "linux"},
                              {"windows", "windows mingw32", Format::Pe},
                              {"macos", "macos darwin", Format::MachO},
                              {"wasi", "wasi", Format::Wasm},
                              {"freebsd", "freebsd"},
                              {"netbsd", "netbsd"},
                              {"openbsd", "openbsd"},
                              {"none", "none elf eabi freestanding"}};

bool starts_with_one_of(std::string_view part, std::string_view spellings) {
  return std::ranges::any_of(base::split(spellings, " "),
                             [&](const std::string& start) { return part.starts_with(start); });
}

// What follows the system in its usual triple. Nullopt if the last part is no ABI of that system.
std::optional<std::string> abi_of(std::string_view os, const std::string& last) {
  if (os == "none") return last.starts_with("eabi") ? "-" + last : "-elf";
  if (os == "windows") return last == "msvc" ? std::nullopt : std::optional<std::string>("-gnu");
  if (os != "linux") return "";
  if (last == "linux") return "-gnu";
  return starts_with_one_of(last, "gnu musl uclibc android") ? std::optional("-" + last) : std::nullopt;
}

Platform with_row(Platform platform) {
  if (const Row* row = std::ranges::find(rows, platform.usual_triple, &Row::triple); row != std::end(rows)) {
    platform.machine = row->machine;
    platform.loader = row->loader;
    platform.cpu = row->cpu;
  }
  return platform;
}

}  // namespace

std::string Platform::name() const { return glibc == 0 ? triple : fmt::format("{}.2.{}", triple, glibc); }

Words Platform::layers() const {
  Words names{os, arch, usual_triple};
  if (triple != usual_triple) names.push_back(triple);
  if (os == "linux" || os == "macos" || os.ends_with("bsd")) names.insert(names.begin(), "unix");
  return names;
}

std::string Platform::gnu_triple() const {
  const std::string first = usual_triple.substr(0, usual_triple.find('-'));
  if (format == Format::Pe) return first + "-w64-mingw32";
  if (format == Format::MachO) return first + "-apple-darwin";
  return is_bare_metal() && arch == "arm" ? "arm-none-eabi" : usual_triple;
}

std::string_view Platform::program_ending() const {
  return format == Format::Pe ? ".exe" : format == Format::Wasm ? ".wasm" : "";
}

std::string_view Platform::shared_ending() const {
  return format == Format::Pe ? ".dll" : format == Format::MachO ? ".dylib" : ".so";
}

const std::vector<Platform>& bundled_platforms() {
  static const std::vector<Platform> all = [] {
    std::vector<Platform> platforms;
    for (const Row& row : rows) platforms.push_back(parse_triple(row.triple).value());
    return platforms;
  }();
  return all;
}

const Platform& host_platform() {
  static const Platform host = parse_triple(rows[0].triple).value();
  return host;
}

std::optional<Platform> parse_triple(std::string_view triple) {
  constexpr size_t longest = 64;
  const Words parts = base::split(triple, "-");
  const auto is_number = [](const std::string& part) { return part.front() < 'a' && part.front() != '_'; };
  if (parts.size() < 2 || parts.size() > 4 || triple.size() > longest ||
      triple.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") != std::string_view::npos ||
      base::join_words(parts, "-") != triple || std::ranges::any_of(parts, is_number))
    return std::nullopt;
  const System* system = std::ranges::find_if(systems, [&](const System& each) {
    return std::any_of(parts.begin() + 1, parts.end(),
                       [&](const std::string& part) { return starts_with_one_of(part, each.spellings); });
  });
  const std::optional<std::string> abi =
      system == std::end(systems) ? std::nullopt : abi_of(system->name, parts.back());
  if (!abi) return std::nullopt;
  const Architecture* known = std::ranges::find_if(architectures, [&](const Architecture& each) {
    return starts_with_one_of(parts.front(), each.spellings);
  });
  Platform platform{std::string(triple),
                    known == std::end(architectures) ? parts.front() : std::string(known->name),
                    std::string(system->name), system->format};
  // There the first part also says which instructions the processor has.
  const bool keeps_first = platform.arch == "x86" || (platform.arch == "arm" && platform.is_bare_metal());
  platform.usual_triple =
      fmt::format("{}-{}{}", keeps_first ? parts.front() : platform.arch, platform.os, *abi);
  return with_row(std::move(platform));
}

std::optional<Platform> platform_of_program(std::string_view program) {
  const std::string_view name = base::basename(program);
  for (const std::string_view compiler : {"-gcc", "-clang", "-cc"}) {
    if (const size_t end = name.rfind(compiler); end != std::string_view::npos)
      return parse_triple(name.substr(0, end));
  }
  return std::nullopt;
}

std::optional<Platform> bundled_platform_for(const Platform& platform) {
  const auto row = std::ranges::find(bundled_platforms(), platform.usual_triple, &Platform::triple);
  if (row == bundled_platforms().end()) return std::nullopt;
  Platform bundled = *row;
  bundled.glibc = platform.glibc;
  return bundled;
}

Platform parse_target(std::string_view name) {
  Words known;
  for (Platform target : bundled_platforms()) {
    if (name == known.emplace_back(target.triple)) return target;
    for (target.glibc = target.arch == "riscv64" ? oldest_riscv_glibc : oldest_glibc;
         !target.loader.empty() && target.glibc <= newest_glibc; ++target.glibc) {
      if (name == target.name()) return target;
    }
  }
  // Bare metal has no one spelling, and that of RISC-V may name the processor's extensions.
  if (const std::optional<Platform> other = parse_triple(name); other && !other->cpu.empty()) return *other;
  base::Diagnostic unknown{"CLI0001", fmt::format("there is no target '{}'", name),
                           "use one of: " + base::join_words(known, ", ")};
  unknown.notes = {fmt::format("a -linux-gnu target may end with a version of glibc, from .2.{} to .2.{}",
                               oldest_glibc, newest_glibc),
                   "any other target needs a compiler of its own, under [toolchain.NAME]"};
  throw base::Error(unknown);
}

}  // namespace actions
