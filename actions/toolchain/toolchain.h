// The tools that compile, archive and link for one target.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actions/registry.h"
#include "actions/toolchain/declared.h"
#include "actions/toolchain/host_files.h"
#include "actions/toolchain/link_line.h"
#include "actions/toolchain/platform.h"

namespace actions {

inline constexpr std::string_view zig_version = "0.15.2";

struct Compiler {
  bool is_clang = false;
  Words command;         // the program, and what only it understands
  std::string ide_name;  // the program as compile_commands.json names it
  Words flags;           // the target and its headers, which an editor needs too
  int version = 0;       // the major one, of a host's compiler
};

// What a library for others needs of the toolchain: archives to carry, and what its user must link too.
struct CarriedRuntime {
  std::vector<engine::Produced> archives;
  Words link_args;
};

// What turns the compiler into one that also links, for a build system that is not Tenon.
struct DriverLink {
  Words flags;
  Words dropped;        // libraries that are part of the runtime
  std::string runtime;  // the folder of its response files, if it has any
  Words last;
  bool links_as_needed = false;  // the shared libraries in those files
  engine::ViewSpec mounts;
};

class Toolchain {
 public:
  explicit Toolchain(Platform platform) : platform(std::move(platform)) {}
  Toolchain(const Toolchain&) = delete;
  Toolchain& operator=(const Toolchain&) = delete;
  virtual ~Toolchain() = default;

  // Its first call for a language adds a probe. Until that is done, it and all that need it throw
  // engine::NotReady.
  virtual const Compiler& compiler(bool cxx) = 0;
  virtual bool has_cxx() const { return true; }
  virtual Words archiver() = 0;
  virtual LinkCommand link(const LinkLine& line) = 0;
  virtual CarriedRuntime carried_runtime(bool has_cxx) = 0;
  virtual DriverLink driver_link(bool cxx, Instrumentation instrumentation, bool sees_host) = 0;
  // A folder with the import library of each of Windows' own DLLs, and with `rc`, which compiles resources.
  // Other platforms have none.
  virtual std::optional<engine::ViewMount> windows_kit() = 0;
  // A folder with the OpenMP library that must lie beside binaries, if the toolchain brings one for the
  // target.
  virtual std::optional<engine::ViewMount> openmp_runtime() = 0;
  // gcov, one of binutils, or one of LLVM's tools, to suit the compiler of C or of C++. Empty if there is
  // none.
  virtual std::string companion(const std::string& name, bool cxx) = 0;

  // What its programs need to see. With `sees_host`, also this machine's libraries and these `folders`.
  virtual engine::ViewSpec mounts(bool sees_host, const Words& folders) = 0;
  // The flags that then find their headers, and declare all that their glibc has.
  virtual Words host_header_flags() const = 0;
  virtual Words environment() const = 0;

  virtual bool is_bundled() const = 0;
  // Whether every compile and link finds this machine's headers and libraries, unasked.
  virtual bool finds_host_libraries() const = 0;
  // Apple's SDK as commands name it, if the user has named one.
  virtual std::string apple_sdk() const { return {}; }

  const Platform platform;
};

// Whether zig has this library itself, so that naming it asks nothing of this machine.
bool is_toolchain_library(std::string_view name);

// $TENON_TOOLCHAIN_DIR, or the one beside Tenon.
std::string zig_folder(const std::optional<std::string>& variable);

// Both throw ENV0002 when the tools are missing. A compile or link that takes libraries of this machine
// follows its glibc. With `uses_host`, all do.
std::unique_ptr<Toolchain> zig_toolchain(Registry& registry, HostFiles& host, const Platform& platform,
                                         bool uses_host, DeclaredToolchain declared = {});
// $CC, unless it is declared.
std::unique_ptr<Toolchain> external_toolchain(Registry& registry, HostFiles& host, const Platform& platform,
                                              DeclaredToolchain declared = {});

}  // namespace actions
